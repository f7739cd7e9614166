# A log of weather stations' readings, in order of arrival. The model is scanned from its nameplate.
locales: [en_US, de_DE, pl_PL, ja_JP, ru_RU]
tables:
  readings:
    columns:
      reading_id:  {type: id, pattern: 'R\d{7}'}
      log_line:    {type: int}
      taken_at:    {type: datetime, min: 2025-01-01, max: 2025-12-31, zone: Z}
      utc_hour:    {type: int, min: 0, max: 23, formula: hour(taken_at)}
      site:        {type: choice, entry: typed, fake: city, count: 5}
      model:       {type: choice, entry: scanned, values: [Aurora, Boreal, Cirrus, Delphi, Equinox, Fjord]}
      protocol:    {type: lookup, entry: picked, of: model, map: {Aurora: Modbus, Boreal: Modbus, Cirrus: Zigbee, Delphi: Zigbee, Equinox: Ethernet, Fjord: Ethernet}}
      serial:      {type: text, pattern: '0\d{5}'}
      alarm:       {type: choice, entry: picked, values: [None, Low battery, Weak signal, Door open], weights: [5, 2, 2, 2], if_lost: mode}
      temperature: {type: float, min: -30, max: 55, decimals: 1, unit: °C, distribution: normal, mean: 11, sd: 10, if_lost: median}
      pressure:    {type: float, min: 940, max: 1060, decimals: 1, unit: hPa, distribution: normal, mean: 1013, sd: 11, if_lost: mean}
      humidity:    {type: int, min: 12, max: 100, unit: '%', distribution: normal, mean: 62, sd: 15, nullable: 0.06}
      voltage:     {type: float, min: 9, max: 30, decimals: 1, unit: V}
      current:     {type: float, min: 1, max: 8, decimals: 1, unit: A}
      power:       {type: float, decimals: 2, unit: W, product: [voltage, current]}
      technician:  {type: text, fake: name}
      on_mains:    {type: bool, share: 0.6}
      calibrated:  {type: date, min: 2022-01-01, max: 2024-12-31}
    rules:
      - {rule: gapless, column: log_line, start: 1001}
      - {rule: ordered, column: taken_at}
