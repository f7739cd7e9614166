locales: [en_US, fr_FR, es_ES, pl_PL, ja_JP]
tables:
  tickets:
    columns:
      ticket_id:   {type: id}
      requester:   {type: text, fake: name}
      email:       {type: text, fake: email, case: lower}
      company:     {type: text, fake: company, nullable: 0.1}
      callback:    {type: text, pattern: '[2-9]\d{2}-555-01\d{2}'}
      topic:
        type: choice
        values: [Password reset, Account locked, Refund request, Billing & Tax, Data export, Service outage]
      team:
        type: lookup
        of: topic
        map:
          Password reset: Identity
          Account locked: Identity
          Refund request: Payments
          Billing & Tax: Payments
          Data export: Platform
          Service outage: Platform
      priority:    {type: choice, values: [Normal, Urgent, Critical, Minor], weights: [5, 3, 2, 3], if_lost: mode}
      escalation:  {type: choice, values: [None, Team lead, Engineering], weights: [5, 3, 2]}
      waiting_time: {type: int, min: 0, max: 4000, unit: min, distribution: exponential, mean: 500}
      handling_time: {type: int, min: 2, max: 600, unit: min, distribution: lognormal, mean: 60}
      total_time:  {type: int, unit: min, sum: [waiting_time, handling_time]}
      satisfaction: {type: float, min: 1, max: 5, decimals: 1, distribution: normal, mean: 3.8, sd: 0.8, if_lost: mean}
      credit:      {type: money, min: 0, max: 2500, unit: USD, distribution: exponential, mean: 220, if_lost: median}
      reopened:    {type: bool, share: 0.3}
      opened_at:   {type: datetime, min: 2024-01-01, max: 2025-11-30}
      closed:      {type: date, after: opened_at, within: 21, max: 2025-12-31, nullable: 0.1}
