about: a pallet freight network
tables:
  docks:
    rows: 36
    columns:
      dock:  {type: id, pattern: 'D\d{3}'}
      depot: {type: choice, values: [Antwerp, Duisburg, Lille, Rotterdam, Venlo]}
      scale: {type: choice, values: [floor, forklift, conveyor], weights: [3, 3, 2]}
  consignments:
    columns:
      consignment_id: {type: id}
      loaded_at:  {type: datetime, min: 2024-01-01, max: 2025-12-31}
      dock:       {type: ref, to: docks}
      depot:      {type: lookup, of: dock, take: depot}
      scale:      {type: lookup, of: dock, take: scale}
      carrier:    {type: choice, values: [C-11, C-14, C-20, C-27, C-31]}
      service:    {type: choice, values: [economy, standard, express, timed], weights: [3, 4, 2, 1]}
      contract:   {type: choice, values: [annual, spot, broker], weights: [4, 3, 2]}
      pallets:    {type: int, min: 1, max: 66, distribution: exponential, mean: 3}
      pallet_kg:  {type: float, min: 20, max: 1500, decimals: 1, unit: kg, distribution: lognormal, mean: 180, sd: 70}
      weight_kg:  {type: float, decimals: 1, unit: kg, product: [pallets, pallet_kg]}
      haulage:    {type: money, min: 5, max: 4000, unit: EUR, distribution: lognormal, mean: 120, sd: 60}
      handling:   {type: money, min: 5, max: 4000, unit: EUR, distribution: lognormal, mean: 40, sd: 20}
      invoiced:   {type: money, unit: EUR, sum: [haulage, handling]}
events:
  consignments:
    about: one consignment, loaded at a dock
    time: loaded_at
    labels: [depot, scale, carrier, service, contract]
    recorder: dock
    weekdays: [10, 11, 11, 11, 12, 7, 5]
    hours: [2, 1, 1, 1, 3, 6, 8, 8, 6, 5, 4, 4, 4, 5, 6, 8, 9, 9, 8, 6, 4, 3, 2, 2]
    amounts:
      pallet_kg: {conversions: {lb: 2.20462}, charges: {weight of a pallet cage: 45}}
      haulage:   {conversions: {PLN: 4.3}, taxes: {VAT: 0.21}}
      handling:  {charges: {customs fee: 25}}
    controls:
      weighbridges: {by: depot, sum: weight_kg, about: "The weight that left each depot, from its weighbridge."}
      load_manifests: {by: carrier, sum: pallets, about: "The pallets that each carrier's drivers signed for."}
      carrier_bills: {by: carrier, sum: haulage, about: "The haulage that each carrier billed."}
      sales_ledger: {by: service, sum: invoiced, about: "What was invoiced for each service."}
      door_sensors: {by: hour, noise: 0.25, about: "The loads that the dock doors counted in each hour."}
