about: a regional electricity supplier
tables:
  meters:
    rows: 70
    columns:
      meter:  {type: id, pattern: 'M\d{5}'}
      feeder: {type: choice, values: [F1, F2, F3, F4, F5, F6]}
      model:  {type: choice, values: [AX-10, AX-20, KV-5, PM-3]}
      tariff: {type: choice, values: [fixed, variable, industrial], weights: [3, 3, 2]}
  readings:
    columns:
      reading_id: {type: id}
      read_at:    {type: datetime, min: 2024-01-01, max: 2025-12-31}
      meter:      {type: ref, to: meters}
      feeder:     {type: lookup, of: meter, take: feeder}
      model:      {type: lookup, of: meter, take: model}
      tariff:     {type: lookup, of: meter, take: tariff}
      gateway:    {type: choice, values: [cellular, mesh, powerline, satellite], weights: [4, 3, 3, 1]}
      quality:    {type: choice, values: [actual, validated, estimated], weights: [5, 3, 2]}
      power_kwh:  {type: float, min: 0.2, max: 900, unit: kWh, distribution: lognormal, mean: 16, sd: 10}
      heat_kwh:   {type: float, min: 0.2, max: 900, unit: kWh, distribution: lognormal, mean: 8, sd: 6}
      total_kwh:  {type: float, unit: kWh, sum: [power_kwh, heat_kwh]}
      intervals:  {type: int, min: 1, max: 96, distribution: lognormal, mean: 6, sd: 4}
events:
  readings:
    about: what one meter measured since its last reading
    time: read_at
    labels: [feeder, model, tariff, gateway, quality]
    recorder: meter
    hours: [2, 2, 2, 2, 2, 3, 5, 7, 6, 4, 3, 3, 3, 3, 3, 4, 5, 8, 9, 8, 6, 4, 3, 2]
    amounts:
      power_kwh: {conversions: {MJ: 3.6, horsepower-hours: 1.341}, taxes: {line losses: 0.12}}
      heat_kwh:  {conversions: {MJ: 3.6}, charges: {standing allowance: 4}}
    controls:
      substation_totals: {by: feeder, sum: total_kwh, about: "The energy that each feeder's substation sent out."}
      settlement_power: {by: tariff, sum: power_kwh, about: "The power that the market settled for each tariff."}
      gateway_totals: {by: gateway, sum: total_kwh, about: "The energy that each gateway passed on."}
      validation_log: {by: quality, sum: intervals, about: "The half-hours that the validation service classed in each way."}
      network_traffic: {by: hour, noise: 0.25, about: "The readings that the network carried in each hour."}
