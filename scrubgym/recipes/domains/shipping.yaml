# Exports from the euro area through Antwerp. The port is scanned from the bill of lading.
locales: [de_DE, es_ES, pt_PT, el_GR]
tables:
  tariffs:
    rows: [12, 12]
    key: valid_from
    columns:
      valid_from:  {type: date}
      rate_per_kg: {type: money, min: 1.2, max: 2.6, unit: EUR}
    rules:
      - {rule: gapless, column: valid_from, start: 2023-01-01, step: 91}
  shipments:
    columns:
      tracking_number: {type: id, pattern: '[A-Z]{2}\d{7}'}
      sender:      {type: text, fake: company}
      agent:       {type: text, fake: name}
      contact:
        type: text
        pattern: '\+49 1[5-7]\d \d{7}'
        patterns: {es_ES: '\+34 6\d{2} \d{3} \d{3}', pt_PT: '\+351 9[1-3]\d \d{3} \d{3}', el_GR: '\+30 69\d \d{3} \d{4}'}
      port:        {type: choice, entry: scanned, values: [Rotterdam, Göteborg, São Sebastião, Valparaíso, Montréal, Long Beach]}
      continent:   {type: lookup, entry: picked, of: port, map: {Rotterdam: EU, Göteborg: EU, São Sebastião: SA, Valparaíso: SA, Montréal: NA, Long Beach: NA}}
      distance:    {type: int, min: 200, max: 15000, unit: km}
      service:     {type: choice, entry: typed, values: [Standard freight, Express, Refrigerated, Pick & Pack], weights: [5, 3, 2, 2], if_lost: mode}
      tariff_code: {type: text, pattern: '[01]\d{5}'}
      parcels:     {type: int, min: 1, max: 40, distribution: exponential, mean: 8}
      parcel_weight: {type: float, min: 0.5, max: 70, decimals: 1, unit: kg}
      total_weight: {type: float, decimals: 1, unit: kg, product: [parcels, parcel_weight]}
      rate_per_kg: {type: money, min: 1.2, max: 2.6, unit: EUR}
      declared_value: {type: money, min: 20, max: 90000, unit: EUR, distribution: lognormal, mean: 7000, if_lost: drop}
      insured:     {type: bool, share: 0.55}
      dispatched:  {type: date, min: 2023-01-01, max: 2025-10-31}
      arrived:     {type: date, after: dispatched, within: 45, max: 2025-12-31, nullable: 0.12}
    rules:
      - rule: lookup
        column: distance
        of: port
        map: {Rotterdam: 270, Göteborg: 1050, São Sebastião: 9900, Valparaíso: 13800, Montréal: 5900, Long Beach: 14300}
      - {rule: as_of, column: rate_per_kg, table: tariffs, date: dispatched, since: valid_from, take: rate_per_kg}
