about: a software company that sells subscriptions
tables:
  billing_runs:
    rows: 40
    columns:
      billing_run: {type: id, pattern: 'B\d{3}'}
      region:      {type: choice, values: [US-East, US-West, Canada, UK, Australia]}
      channel:     {type: choice, values: [web, reseller, sales, marketplace], weights: [3, 2, 2, 2]}
  charges:
    columns:
      charge_id:  {type: id}
      charged_at: {type: datetime, min: 2024-01-01, max: 2025-12-31}
      account:    {type: text, pattern: 'ACC-\d{4}'}
      plan:       {type: choice, values: [Starter, Team, Business, Enterprise], weights: [4, 4, 3, 2]}
      billing_run: {type: ref, to: billing_runs}
      region:     {type: lookup, of: billing_run, take: region}
      channel:    {type: lookup, of: billing_run, take: channel}
      method:     {type: choice, values: [card, debit, invoice], weights: [5, 2, 3]}
      kind:       {type: choice, values: [renewal, upgrade, credit], weights: [8, 3, 1]}
      seats:      {type: int, min: 1, max: 300, distribution: lognormal, mean: 7, sd: 5}
      seat_price: {type: money, min: 4, max: 400, unit: USD, distribution: lognormal, mean: 22, sd: 8}
      amount:     {type: money, unit: USD, product: [seats, seat_price]}
  usage:
    columns:
      usage_id:  {type: id}
      used_on:   {type: date, min: 2024-01-01, max: 2025-12-31}
      service:   {type: choice, values: [storage, backup, export, video]}
      cluster:   {type: choice, values: [c1, c2, c3]}
      tier:      {type: choice, values: [included, metered, trial], weights: [3, 3, 1]}
      requests:  {type: int, min: 1, max: 900, distribution: lognormal, mean: 30}
      gigabytes: {type: float, min: 0.1, max: 2000, decimals: 2, distribution: lognormal, mean: 25}
events:
  charges:
    about: one charge or credit to an account, at the price that was agreed with it
    time: charged_at
    labels: [plan, region, channel, method, kind]
    recorder: billing_run
    weekdays: [10, 10, 10, 10, 9, 6, 6]
    hours: [3, 3, 2, 2, 2, 2, 3, 4, 6, 8, 8, 8, 7, 8, 9, 9, 8, 7, 6, 5, 4, 4, 3, 3]
    amounts:
      seats: {negative_for: {kind: credit}}
      seat_price:
        conversions: {CAD: 1.37, AUD: 1.52}
        taxes: {UK VAT: 0.2}
        charges: {support fee: 6}
    controls:
      gateway_payouts: {by: method, sum: amount, about: "What the payment providers collected."}
      regional_ledgers: {by: region, sum: amount, about: "The revenue that each regional office booked."}
      licence_server: {by: plan, sum: seats, about: "The seats that the licence server issued, less those it withdrew."}
      receipts_sent: {by: hour, noise: 0.25, about: "The receipts and credit notes that the mail service sent in each hour."}
  usage:
    about: one job that a customer ran
    time: used_on
    labels: [service, cluster, tier]
    amounts:
      gigabytes: {conversions: {gigabits: 8}, charges: {minimum block: 10}}
    controls:
      cloud_bills: {by: cluster, sum: gigabytes, about: "The traffic that the cloud provider billed."}
      api_logs: {by: service, sum: requests, about: "The requests in each service's own log."}
