from mimesis import Generic

from benchmarks.side import Figures, timed


def rows(count: int) -> Figures:
    with timed() as figures:
        fake = Generic(seed=1)
        table = [
            (
                fake.person.identifier("E########"),
                fake.person.full_name(),
                fake.person.email(),
                fake.address.city(),
                fake.random.choice(("Design", "Finance", "Legal", "Research", "Sales")),
                fake.numeric.integer_number(18, 67),
                fake.finance.price(20_000, 150_000),
                fake.datetime.date(2000, 2025),
            )
            for _ in range(count)
        ]
    return figures | {"names": len({r[1] for r in table}), "emails": len({r[2] for r in table})}
