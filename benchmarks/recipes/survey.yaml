recipe: 1
name: survey

tables:
  survey:
    rows: 100000
    columns:
      team:     {type: choice, values: [Design, Finance, Legal, Research, Sales, Support]}
      office:   {type: choice, values: [Lisbon, Nairobi, Osaka, Quito, Toronto, Warsaw]}
      contract: {type: choice, values: [Permanent, Temporary, Seasonal, Freelance]}
      commute:  {type: choice, values: [Bicycle, Train, Walking, Ferry], if_lost: mode}
      shift:    {type: choice, values: [Morning, Evening, Night], if_lost: mode}
      age:      {type: int, min: 18, max: 67, if_lost: median}
      hours:    {type: float, min: 10, max: 60, decimals: 1, if_lost: median}
      salary:   {type: money, min: 20000, max: 150000, if_lost: median}
      height:   {type: int, min: 150, max: 200, if_lost: median}
      rating:   {type: float, min: 1, max: 5, if_lost: mean}

tasks:
  - name: survey
    corruptions:
      - {kind: keyboard_typo, at: [team, office, contract], rate: 0.05}
      - {kind: blank, at: [commute, shift, age, hours], rate: 0.05}
      - {kind: outlier, at: [salary, height, rating], rate: 0.05}
