about: a chain of homeware shops
tables:
  tills:
    rows: 30
    columns:
      till:  {type: id, pattern: 'T\d{3}'}
      store: {type: choice, values: [Bristol, Cardiff, Glasgow, Leeds, Norwich]}
      lane:  {type: choice, values: [staffed, self-service, counter], weights: [3, 2, 2]}
  products:
    rows: 60
    columns:
      sku:      {type: id, pattern: '[A-Z]{2}\d{4}'}
      category: {type: choice, values: [Bath, Bedding, Garden, Kitchen, Lighting, Storage]}
      list:     {type: money, min: 2, max: 400, distribution: lognormal, mean: 16, sd: 7}
  prices:
    rows: 1200
    columns:
      sku:    {type: ref, to: products}
      since:  {type: date}
      list:   {type: lookup, of: sku, take: list}
      markup: {type: float, min: 0.8, max: 1.3}
      price:  {type: money, product: [list, markup]}
    rules:
      - {rule: gapless, column: since, within: sku, start: 2023-12-01, step: 42}
  sales:
    columns:
      line_id:    {type: id}
      sold_at:    {type: datetime, min: 2024-01-01, max: 2025-12-31}
      till:       {type: ref, to: tills}
      store:      {type: lookup, of: till, take: store}
      lane:       {type: lookup, of: till, take: lane}
      sku:        {type: ref, to: products}
      category:   {type: lookup, of: sku, take: category}
      customer:   {type: choice, values: [guest, member, trade, staff], weights: [4, 4, 2, 1]}
      payment:    {type: choice, values: [card, cash, wallet, voucher], weights: [4, 2, 3, 1]}
      kind:       {type: choice, values: [sale, return], weights: [11, 1]}
      quantity:   {type: int, min: 1, max: 72, distribution: exponential, mean: 3}
      unit_price: {type: money, min: 1, max: 2000}
      amount:     {type: money, product: [quantity, unit_price]}
    rules:
      - {rule: as_of, column: unit_price, table: prices, of: sku, date: sold_at, since: since, take: price}
  deliveries:
    columns:
      delivery_id: {type: id}
      received_on: {type: date, min: 2024-01-01, max: 2025-12-31}
      depot:       {type: choice, values: [North, Midlands, South]}
      supplier:    {type: choice, values: [S-104, S-117, S-120, S-135]}
      terms:       {type: choice, values: [account, prepaid, consignment], weights: [3, 2, 1]}
      cases:       {type: int, min: 1, max: 200, distribution: lognormal, mean: 12}
      case_cost:   {type: money, min: 5, max: 900, distribution: lognormal, mean: 60, sd: 25}
      cost:        {type: money, product: [cases, case_cost]}
events:
  sales:
    about: one line of a till receipt
    time: sold_at
    labels: [store, lane, category, customer, payment, kind]
    recorder: till
    weekdays: [8, 8, 9, 9, 11, 14, 10]
    hours: [0, 0, 0, 0, 0, 0, 0, 0, 2, 4, 6, 8, 9, 9, 8, 7, 8, 8, 6, 4, 2, 0, 0, 0]
    amounts:
      quantity:   {negative_for: {kind: return}}
      unit_price: {conversions: {EUR: 1.17, USD: 1.29}, taxes: {VAT: 0.2}}
    controls:
      till_totals:  {by: store, sum: amount, about: "The takings that each shop counted at closing."}
      settlements:  {by: payment, sum: amount, about: "What the bank received for each way of paying."}
      stock_counts: {by: category, sum: quantity, about: "The fall in stock that the evening counts found."}
      loyalty_scans: {by: customer, about: "The lines that the loyalty system saw for each type of customer."}
      scanner_log:  {by: hour, noise: 0.25, about: "The lines that the scanners logged in each hour."}
  deliveries:
    about: one line of a supplier's delivery
    time: received_on
    labels: [depot, supplier, terms]
    amounts:
      case_cost: {conversions: {EUR: 1.17, USD: 1.29}, taxes: {VAT: 0.2}, charges: {crate deposit: 12}}
    controls:
      supplier_statements: {by: supplier, sum: cost, about: "What each supplier says that it delivered."}
      gate_counts: {by: depot, sum: cases, about: "The cases that were counted in at each depot's gate."}
