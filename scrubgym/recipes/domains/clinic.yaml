# Stays in one hospital of the euro area. The specialty is scanned from the letter of referral.
locales: [de_DE, es_ES, fr_FR, el_GR]
tables:
  visits:
    columns:
      visit_id:    {type: id}
      patient:     {type: text, fake: name}
      record_number: {type: text, pattern: '0[0-3]\d{5}'}
      phone:
        type: text
        pattern: '\+49 1[5-7]\d \d{7}'
        patterns: {es_ES: '\+34 6\d{2} \d{3} \d{3}', fr_FR: '\+33 6 39 98 \d{2} \d{2}', el_GR: '\+30 69\d \d{3} \d{4}'}
      specialty:
        type: choice
        entry: scanned
        values: [Cardiology, Dermatology, Orthopaedics, General Surgery, Ear Nose & Throat, Neurology]
        weights: [3, 3, 3, 5, 3, 3]
      building:
        type: lookup
        entry: picked
        of: specialty
        map:
          Cardiology: Main Tower
          Neurology: Main Tower
          Dermatology: East Wing
          Ear Nose & Throat: East Wing
          Orthopaedics: Garden Annex
          General Surgery: Garden Annex
      clinician:   {type: choice, entry: typed, fake: last_name, count: 5}
      allergy:     {type: choice, entry: typed, values: [None, Penicillin, Peanuts, Latex], weights: [5, 3, 2, 2], if_lost: drop}
      height:      {type: int, min: 140, max: 210, unit: cm, distribution: normal, mean: 170, sd: 10, if_lost: median}
      weight:      {type: float, min: 38, max: 190, decimals: 1, unit: kg, distribution: lognormal, mean: 76, sd: 15, if_lost: median}
      insurer_paid: {type: money, min: 0, max: 6000, unit: EUR, distribution: exponential, mean: 900}
      patient_paid: {type: money, min: 0, max: 800, unit: EUR, distribution: exponential, mean: 90}
      billed:      {type: money, unit: EUR, sum: [insurer_paid, patient_paid]}
      smoker:      {type: bool, share: 0.4}
      cigarettes_a_day: {type: int, min: 1, max: 40, distribution: lognormal, mean: 12, if_lost: empty}
      admitted:    {type: date, min: 2021-01-01, max: 2025-11-30}
      discharged:  {type: date, after: admitted, within: 20, max: 2025-12-31}
      nights:      {type: int, min: 0, max: 20, formula: "days(admitted, discharged)"}
    rules:
      - {rule: required, column: cigarettes_a_day, when: smoker, if_lost: median}
      - {rule: empty, column: cigarettes_a_day, when: not smoker}
