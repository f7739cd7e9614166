locales: [en_GB, de_DE, es_ES, pt_BR, el_GR]
tables:
  shipments:
    columns:
      tracking_number: {type: id, pattern: '[A-Z]{2}\d{7}'}
      sender:      {type: text, fake: company}
      recipient:   {type: text, fake: name}
      contact:     {type: text, pattern: '\+49 1[5-7]\d \d{7}'}
      port:        {type: choice, values: [Rotterdam, Göteborg, São Sebastião, Valparaíso, Montréal, Long Beach]}
      continent:   {type: lookup, of: port, map: {Rotterdam: EU, Göteborg: EU, São Sebastião: SA, Valparaíso: SA, Montréal: NA, Long Beach: NA}}
      service:     {type: choice, values: [Standard freight, Express, Refrigerated, Pick & Pack], weights: [5, 3, 2, 2], if_lost: mode}
      tariff_code: {type: text, pattern: '[01]\d{5}'}
      parcels:     {type: int, min: 1, max: 40, distribution: exponential, mean: 8}
      parcel_weight: {type: float, min: 0.5, max: 70, decimals: 1, unit: kg}
      total_weight: {type: float, decimals: 1, unit: kg, product: [parcels, parcel_weight]}
      distance:    {type: int, min: 2000, max: 19000, unit: km, distribution: lognormal, mean: 6500, if_lost: median}
      declared_value: {type: money, min: 20, max: 90000, unit: EUR, distribution: lognormal, mean: 7000, if_lost: drop}
      insured:     {type: bool, share: 0.55}
      dispatched:  {type: date, min: 2023-01-01, max: 2025-10-31}
      arrived:     {type: date, after: dispatched, within: 45, max: 2025-12-31, nullable: 0.12}
