locales: [en_GB, es_ES, pl_PL, el_GR, ja_JP]
tables:
  visits:
    columns:
      visit_id:    {type: id}
      patient:     {type: text, fake: name}
      record_number: {type: text, pattern: '0[0-3]\d{5}'}
      phone:       {type: text, pattern: '\+44 7700 900\d{3}'}
      specialty:
        type: choice
        values: [Cardiology, Dermatology, Orthopaedics, General Practice, Ear Nose & Throat, Neurology]
        weights: [3, 3, 3, 5, 3, 3]
      building:
        type: lookup
        of: specialty
        map:
          Cardiology: Main Tower
          Neurology: Main Tower
          Dermatology: East Wing
          Ear Nose & Throat: East Wing
          Orthopaedics: Garden Annex
          General Practice: Garden Annex
      clinician:   {type: choice, fake: last_name, count: 5}
      allergy:     {type: choice, values: [None, Penicillin, Peanuts, Latex], weights: [5, 3, 2, 2], if_lost: drop}
      height:      {type: int, min: 140, max: 210, unit: cm, distribution: normal, mean: 170, sd: 10, if_lost: median}
      weight:      {type: float, min: 38, max: 190, decimals: 1, unit: kg, distribution: lognormal, mean: 76, sd: 15, if_lost: median}
      insurer_paid: {type: money, min: 0, max: 6000, unit: GBP, distribution: exponential, mean: 900}
      patient_paid: {type: money, min: 0, max: 800, unit: GBP, distribution: exponential, mean: 90}
      billed:      {type: money, unit: GBP, sum: [insurer_paid, patient_paid]}
      smoker:      {type: bool, share: 0.3, if_lost: empty}
      admitted:    {type: date, min: 2021-01-01, max: 2025-11-30}
      discharged:  {type: date, after: admitted, within: 20, max: 2025-12-31}
