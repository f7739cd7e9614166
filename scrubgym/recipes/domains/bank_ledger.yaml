# The euro accounts of one bank. Money comes in and goes out, and the bank keeps a fee.
locales: [de_DE, fr_FR, es_ES, el_GR]
tables:
  accounts:
    rows: [8, 12]
    columns:
      account: {type: id, pattern: '00\d{6}'}
      holder:  {type: text, fake: name}
      opened:  {type: date, min: 2015-01-01, max: 2023-12-31}
  transactions:
    columns:
      transaction_id: {type: id, pattern: 'TX\d{8}'}
      account:      {type: ref, to: accounts}
      holder:       {type: lookup, of: account, take: holder}
      counterparty: {type: text, fake: company}
      category:
        type: choice
        entry: typed
        values: [Groceries, Utilities, Rent & Housing, Cafés, Travel, Entertainment]
        weights: [5, 3, 3, 3, 3, 3]
      budget:
        type: lookup
        entry: picked
        of: category
        map:
          Groceries: Essential
          Utilities: Essential
          Rent & Housing: Essential
          Cafés: Discretionary
          Travel: Discretionary
          Entertainment: Discretionary
      channel:      {type: choice, entry: picked, values: [Mobile app, Branch, Direct debit, Card terminal], weights: [5, 2, 3, 3], if_lost: mode}
      net:          {type: money, min: -4000, max: 9000, unit: EUR, distribution: normal, mean: -150, sd: 700}
      fee:          {type: money, min: 0, max: 45, unit: EUR, distribution: exponential, mean: 5}
      gross:        {type: money, unit: EUR, sum: [net, fee]}
      balance:      {type: money, unit: EUR}
      risk_score:   {type: int, min: 300, max: 850, distribution: normal, if_lost: median}
      reference:    {type: text, pattern: '[A-Z]{3}/\d{4}/\d{2}', nullable: 0.1}
      cleared:      {type: bool, share: 0.65}
      booked:       {type: date, after: accounts.opened, min: 2024-01-01, max: 2025-12-31}
    rules:
      - {rule: ordered, column: booked, within: account}
      - {rule: running_balance, column: balance, of: net, within: account, start: 10000}
