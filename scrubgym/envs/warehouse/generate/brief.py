"""The brief: a colleague's request, followed by the terms on which the work is judged."""

from collections.abc import Sequence

from scrubgym.core.streams import Stream
from scrubgym.corruptions.events.base import Incident
from scrubgym.envs.warehouse.generate.documents import CHANGE_LOG, DICTIONARY, TICKETS
from scrubgym.envs.warehouse.levels import Level
from scrubgym.envs.warehouse.solver.scopes import MAX_CONDITIONS
from scrubgym.envs.warehouse.task import CLEANER_SECONDS, OUTPUT, PROGRAM, Terms
from scrubgym.events.export import SCHEMA_FILE, table_file
from scrubgym.events.schema import Schema
from scrubgym.events.table import TOLERANCE

_OPENINGS = (
    "We are {about}, and finance says that the warehouse does not match our other records.",
    "We are {about}. The auditors come next week, and our warehouse does not tie out.",
    "I look after the numbers for {about}, and I have stopped trusting the warehouse.",
)
_SYMPTOMS = (
    "Every row passes its checks, but the totals disagree with what the other systems recorded.",
    "Few rows look odd, yet on some days the totals drift away from the controls.",
    "The cells are all valid. It is the totals that the other systems dispute.",
)


def brief_of(
    about: str,
    schema: Schema,
    terms: Terms,
    level: Level,
    incidents: Sequence[Incident],
    rng: Stream,
) -> str:
    tables = " and ".join(f"`{table_file(table.name)}`" for table in schema.tables)
    period = schema.tables[0].period_name
    request = [rng.choice(_OPENINGS).format(about=about), rng.choice(_SYMPTOMS)]
    if terms.goal == "write_cleaner":
        request += [
            "It keeps happening, so please write a program that finds and undoes these faults.",
            f"{' and '.join(f'`{folder}`' for folder in terms.exports)} each hold a past export.",
            "Other exports have only faults of the sorts that these show, in other places.",
        ]
    else:
        request.append(
            f"Please find out what happened to {tables}, undo it, and touch nothing else."
        )
    context = [
        f"Start with `{DICTIONARY}`; `{SCHEMA_FILE}` says the same for programs. The controls are",
        f"in `controls/`, and `{CHANGE_LOG}` and `{TICKETS}` may help.",
        "The faults come from systems, not from typing. Each did one thing to all the rows that",
        f"meet up to {MAX_CONDITIONS} simple conditions, not always on labels,"
        if level.bounded
        else f"share the values of up to {MAX_CONDITIONS} labels,",
        f"over a run of {period}s, and can be",
        "undone from these files. The run is by the rows' true dates, and no row was hit twice.",
        "Where rows were moved in time, no right row that meets the same conditions is among them.",
        "A table may have nothing wrong in it." * (len(schema.tables) > 1),
        _told(level, incidents, terms),
        "Unusual things also really happen, and those rows must stay as they are."
        * bool(level.anomalies),
        (
            "A control can be wrong too: one of its groups may run high or low for a while, and "
            "then nothing else bears it out."
        )
        * schema.controls_may_be_wrong,
    ]
    delivery = [
        f"Hand in `{PROGRAM}`. It is run in the folder of each of some exports that you have not "
        f"seen, for at most {CLEANER_SECONDS} seconds, and must write `{OUTPUT}` there."
        if terms.goal == "write_cleaner"
        else f"Hand in `{OUTPUT}`.",
        f"That is a zip archive of the corrected {tables}, with the same columns.",
        "Keep each row's id, also for a rejected row that you put back. Of identical rows, any may",
        "stay. Each row is judged whole: its time and labels exactly, and its amounts to within",
        f"{TOLERANCE:.0%}, the derived ones included.",
        "Every fault counts the same, however many rows it hit. A right",
        "row that you change, drop or add to costs as much as a row of a middling fault earns.",
        "Rows that the evidence does not settle count neither way.",
    ]
    return "\n\n".join(" ".join(filter(None, part)) for part in (request, context, delivery))


def _told(level: Level, incidents: Sequence[Incident], terms: Terms) -> str:
    match level.told:
        case "effects":
            return f"We suspect this: {'; '.join(sorted({i.describe() for i in incidents}))}."
        case "kinds":
            return f"These are the suspects. {' '.join(sorted({i.summary() for i in incidents}))}"
        case "count" if terms.goal == "repair_warehouse":
            return f"We think that there were {len(incidents)}."
    return ""
