format: jb-book
root: book/welcome
parts:
  - caption: The whole game
    numbered: 1
    chapters:
      - file: book/01-from-it-works-to-how
  - caption: Structure
    numbered: 1
    chapters:
      - file: book/02-drawing-assumptions
      - file: book/03-discovery
      - file: book/04-instability
  - caption: Mechanism
    numbered: 1
    chapters:
      - file: book/05-direct-and-indirect-effects
      - file: book/06-gam-mediation
      - file: book/07-sensitivity
      - file: book/08-planning
  - caption: Bayesian mediation
    numbered: 1
    chapters:
      - file: book/09-a-confounder-the-treatment-moves
      - file: book/10-the-one-step-correction
  - caption: Ordinal outcomes
    numbered: 1
    chapters:
      - file: book/11-who-is-helped
      - file: book/12-posterior-against-bounds
  - caption: Real trials
    numbered: 1
    chapters:
      - file: book/13-your-own-trial
      - file: book/14-missing-data
  - caption: The course
    chapters:
      - file: book/assignments/index
        sections:
          - file: book/assignments/1-whole-game
          - file: book/assignments/2-graphs
          - file: book/assignments/3-mechanism
          - file: book/assignments/4-influence
          - file: book/assignments/5-ordinal
          - file: book/assignments/6-capstone
      - file: book/reference/instructors
  - caption: Reference
    chapters:
      - file: book/reference/files
      - file: book/reference/data
      - file: book/reference/report
      - file: book/reference/method
      - file: book/reference/graphs
      - file: book/reference/mixture
      - file: book/reference/ordinal
      - file: book/reference/departures
      - file: book/reference/from-r
      - file: book/reference/calibration
      - file: book/reference/speed
      - file: book/reference/api
      - file: book/reference/glossary
      - file: book/reference/bibliography
