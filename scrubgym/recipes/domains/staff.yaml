# The staff of a company in one country. Some of them look after markets abroad.
locales: [en_US, de_DE, fr_FR, es_ES, ru_RU, el_GR]
tables:
  employees:
    columns:
      employee_id: {type: id}
      full_name:   {type: text, fake: name}
      email:       {type: text, fake: email, case: lower, unique: true}
      phone:
        type: text
        pattern: '\+1-[2-9]\d{2}-555-01\d{2}'
        patterns:
          de_DE: '\+49 1[5-7]\d \d{7}'
          fr_FR: '\+33 6 39 98 \d{2} \d{2}'
          es_ES: '\+34 6\d{2} \d{3} \d{3}'
          ru_RU: '\+7 9\d{2} \d{3}-\d{2}-\d{2}'
          el_GR: '\+30 69\d \d{3} \d{4}'
      department:
        type: choice
        entry: typed
        values: [Engineering, Research & Development, Customer Success, Sales, Finance, People Operations]
        weights: [5, 3, 4, 4, 3, 3]
      division:
        type: lookup
        entry: picked
        of: department
        map:
          Engineering: Product
          Research & Development: Product
          Customer Success: Commercial
          Sales: Commercial
          Finance: Corporate
          People Operations: Corporate
      office:      {type: choice, entry: typed, fake: city, count: 5}
      market:      {type: choice, entry: picked, values: [NA, EMEA, APAC, LATAM], weights: [4, 4, 3, 2], if_lost: mode}
      age:         {type: int, min: 26, max: 67, distribution: normal, mean: 41, sd: 10, if_lost: median}
      base_pay:    {type: money, min: 28000, max: 240000, distribution: lognormal, mean: 72000}
      bonus:       {type: money, min: 0, max: 40000, distribution: exponential, mean: 4500}
      total_pay:   {type: money, sum: [base_pay, bonus]}
      monthly_pay: {type: money, min: 2000, max: 20000, formula: base_pay / 12}
      weekly_hours: {type: float, min: 8, max: 48, decimals: 1, unit: h, distribution: normal, mean: 36, sd: 6, if_lost: mean}
      remote:      {type: bool, share: 0.4}
      hired:       {type: date, min: 2018-01-01, max: 2025-06-30}
      intake_year: {type: int, min: 2018, max: 2025, formula: year(hired)}
      last_review: {type: date, after: hired, max: 2025-12-31, nullable: 0.1}
