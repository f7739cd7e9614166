locales: [en_US, de_DE, fr_FR, pt_BR, ja_JP]
tables:
  products:
    rows: [10, 16]
    columns:
      sku:        {type: id, pattern: '[A-Z]{2}\d{4}'}
      list_price: {type: money, min: 2, max: 900, distribution: lognormal, mean: 90}
  orders:
    columns:
      order_id:   {type: id}
      customer:   {type: text, fake: name}
      email:      {type: text, fake: email, case: lower, nullable: 0.08}
      sku:        {type: ref, to: products}
      unit_price: {type: lookup, of: sku, take: list_price}
      quantity:   {type: int, min: 1, max: 24, distribution: exponential, mean: 4}
      line_total: {type: money, product: [quantity, unit_price]}
      country:    {type: choice, values: [DE, FR, NA, "NO", US, EC], weights: [4, 3, 2, 2, 4, 2]}
      currency:   {type: lookup, of: country, map: {DE: EUR, FR: EUR, NA: NAD, "NO": NOK, US: USD, EC: USD}}
      payment:    {type: choice, values: [Credit card, Bank transfer, Gift voucher, Invoice], weights: [5, 3, 2, 2], if_lost: mode}
      postcode:   {type: text, pattern: '[0-2]\d{4}'}
      weight:     {type: float, min: 0.1, max: 30, decimals: 2, unit: kg, distribution: lognormal, mean: 4, if_lost: median}
      shipping_fee: {type: money, min: 4, max: 39, if_lost: median}
      gift_wrap:  {type: bool, share: 0.35}
      placed:     {type: date, min: 2022-01-01, max: 2025-11-30}
      delivered:  {type: date, after: placed, within: 14, max: 2025-12-31, nullable: 0.1}
