# A web shop that prices in euros, and charges in the currency of the country that it ships to.
locales: [en_US, de_DE, fr_FR, es_ES]
tables:
  products:
    rows: [10, 16]
    columns:
      sku:        {type: id, pattern: '[A-Z]{2}\d{4}'}
      list_price: {type: money, min: 2, max: 900, unit: EUR, distribution: lognormal, mean: 90}
      weight:     {type: float, min: 0.1, max: 30, unit: kg, distribution: lognormal, mean: 3}
  orders:
    columns:
      order_id:   {type: id}
      customer:   {type: text, fake: name}
      email:      {type: text, fake: email, case: lower, nullable: 0.08}
      customer_number: {type: text, pattern: '[0-2]\d{4}'}
      sku:        {type: ref, to: products}
      unit_price: {type: lookup, of: sku, take: list_price}
      unit_weight: {type: lookup, of: sku, take: weight}
      quantity:   {type: int, min: 1, max: 24, distribution: exponential, mean: 4}
      line_total: {type: money, unit: EUR, product: [quantity, unit_price]}
      country:    {type: choice, entry: picked, values: [DE, FR, NA, "NO", US, EC], weights: [4, 3, 2, 2, 4, 2]}
      currency:   {type: lookup, entry: picked, of: country, map: {DE: EUR, FR: EUR, NA: NAD, "NO": NOK, US: USD, EC: USD}}
      exchange_rate: {type: float, min: 1, max: 25, decimals: 4}
      charged:    {type: money, formula: line_total * exchange_rate}
      payment:    {type: choice, entry: typed, values: [Credit card, Bank transfer, Gift voucher, Invoice], weights: [5, 3, 2, 2], if_lost: mode}
      shipping_fee: {type: money, min: 4, max: 39, unit: EUR, if_lost: median}
      gift_wrap:  {type: bool, share: 0.35}
      placed:     {type: date, min: 2022-01-01, max: 2025-11-30}
      delivered:  {type: date, after: placed, within: 14, max: 2025-12-31, nullable: 0.1}
    rules:
      - {rule: lookup, column: exchange_rate, of: currency, map: {EUR: 1.0000, NAD: 20.1350, NOK: 11.6420, USD: 1.0825}}
