locales: [en_US, de_DE, fr_FR, es_ES, ru_RU, el_GR]
tables:
  employees:
    columns:
      employee_id: {type: id}
      full_name:   {type: text, fake: name}
      email:       {type: text, fake: email, case: lower, unique: true}
      phone:       {type: text, pattern: '\+1-[2-9]\d{2}-555-01\d{2}'}
      department:
        type: choice
        values: [Engineering, Research & Development, Customer Success, Sales, Finance, People Operations]
        weights: [5, 3, 4, 4, 3, 3]
      division:
        type: lookup
        of: department
        map:
          Engineering: Product
          Research & Development: Product
          Customer Success: Commercial
          Sales: Commercial
          Finance: Corporate
          People Operations: Corporate
      office:      {type: choice, fake: city, count: 5}
      region:      {type: choice, values: [NA, EMEA, APAC, LATAM], weights: [4, 4, 3, 2], if_lost: mode}
      age:         {type: int, min: 18, max: 67, distribution: normal, mean: 39, sd: 10, if_lost: median}
      base_pay:    {type: money, min: 28000, max: 240000, distribution: lognormal, mean: 72000}
      bonus:       {type: money, min: 0, max: 40000, distribution: exponential, mean: 4500}
      total_pay:   {type: money, sum: [base_pay, bonus]}
      weekly_hours: {type: float, min: 8, max: 48, decimals: 1, unit: h, distribution: normal, mean: 36, sd: 6, if_lost: mean}
      remote:      {type: bool, share: 0.4}
      hired:       {type: date, min: 2008-01-01, max: 2025-06-30}
      last_review: {type: date, after: hired, max: 2025-12-31, nullable: 0.1}
