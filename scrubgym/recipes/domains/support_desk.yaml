# One country's tickets at a software company that bills in dollars, and the work logged on them.
locales: [en_US, fr_FR, es_ES, pl_PL, ja_JP]
tables:
  tickets:
    columns:
      ticket_id:   {type: id}
      requester:   {type: text, fake: name}
      email:       {type: text, fake: email, case: lower}
      company:     {type: text, fake: company, nullable: 0.1}
      callback:
        type: text
        pattern: '[2-9]\d{2}-555-01\d{2}'
        patterns:
          fr_FR: '06 39 98 \d{2} \d{2}'
          es_ES: '6\d{2} \d{3} \d{3}'
          pl_PL: '[5-7]\d{2} \d{3} \d{3}'
          ja_JP: '0[7-9]0-\d{4}-\d{4}'
      topic:
        type: choice
        entry: typed
        values: [Password reset, Account locked, Refund request, Billing & Tax, Data export, Service outage]
      team:
        type: lookup
        entry: picked
        of: topic
        map:
          Password reset: Identity
          Account locked: Identity
          Refund request: Payments
          Billing & Tax: Payments
          Data export: Platform
          Service outage: Platform
      priority:    {type: choice, entry: picked, values: [Normal, Urgent, Critical, Minor], weights: [5, 3, 2, 3]}
      premium:     {type: bool, share: 0.3}
      target_hours: {type: int, min: 1, max: 120, unit: h}
      escalation:  {type: choice, entry: typed, values: [None, Team lead, Engineering], weights: [5, 3, 2], if_lost: mode}
      waiting_time: {type: int, min: 0, max: 4000, unit: min, distribution: exponential, mean: 500}
      handling_time: {type: int, min: 0, max: 3000, unit: min}
      total_time:  {type: int, unit: min, sum: [waiting_time, handling_time]}
      satisfaction: {type: float, min: 1, max: 5, decimals: 1, distribution: normal, mean: 3.8, sd: 0.8, if_lost: mean}
      credit:      {type: money, min: 0, max: 2500, unit: USD, distribution: exponential, mean: 220, if_lost: median}
      opened_at:   {type: datetime, min: 2024-01-01, max: 2025-11-30}
      closed:      {type: date, after: opened_at, within: 21, max: 2025-12-31, nullable: 0.1}
    rules:
      - rule: lookup
        column: target_hours
        of: [priority, premium]
        map:
          Critical: {true: 1, false: 4}
          Urgent:   {true: 6, false: 12}
          Normal:   {true: 24, false: 48}
          Minor:    {true: 72, false: 120}
      - {rule: total, column: handling_time, table: work_log, of: minutes}
  work_log:
    rows: 450
    columns:
      entry_id:  {type: id, pattern: 'W\d{7}'}
      ticket_id: {type: ref, to: tickets}
      minutes:   {type: int, min: 2, max: 120, unit: min, distribution: lognormal, mean: 25}
