# Exam results at a Russian school. The subject is scanned from the exam paper.
locales: [ru_RU]
tables:
  results:
    columns:
      student_id:  {type: id, pattern: 'S\d{6}'}
      student:     {type: text, fake: name}
      email:       {type: text, fake: email, case: lower, nullable: 0.1}
      parent_phone: {type: text, pattern: '\+7 9\d{2} \d{3}-\d{2}-\d{2}'}
      subject:     {type: choice, entry: scanned, values: [Алгебра, Геометрия, Физика, Биология, Литература, Немецкий язык]}
      faculty:
        type: lookup
        entry: picked
        of: subject
        map:
          Алгебра: Математика
          Геометрия: Математика
          Физика: Естествознание
          Биология: Естествознание
          Литература: Филология
          Немецкий язык: Филология
      teacher:     {type: choice, entry: typed, fake: last_name, count: 5}
      club:        {type: choice, entry: typed, values: [None, Шахматы, Театр, Плавание], weights: [5, 3, 2, 2], if_lost: mode}
      locker:      {type: text, pattern: '0\d{3}'}
      coursework:  {type: int, min: 0, max: 40, distribution: normal, mean: 27, sd: 7}
      exam:        {type: int, min: 0, max: 60, distribution: normal, mean: 39, sd: 11}
      final_mark:  {type: int, sum: [coursework, exam]}
      exam_percent: {type: float, min: 0, max: 100, decimals: 1, unit: '%', formula: exam / 60 * 100}
      attendance:  {type: float, min: 40, max: 100, decimals: 1, unit: '%', distribution: normal, mean: 86, sd: 9, if_lost: mean}
      fees_paid:   {type: money, min: 1000, max: 9500, distribution: lognormal, mean: 2800, if_lost: median}
      scholarship: {type: bool, share: 0.35}
      stipend:     {type: money, min: 500, max: 3000, if_lost: empty}
      enrolled:    {type: date, min: 2016-09-01, max: 2025-09-01}
    rules:
      - {rule: required, column: stipend, when: scholarship, if_lost: median}
      - {rule: empty, column: stipend, when: not scholarship}
