format: jb-book
root: book/welcome
parts:
  - caption: The papers in brief
    chapters:
      - file: book/papers/attoor-dougherty
      - file: book/papers/tong-koller
  - caption: Background
    numbered: 2
    chapters:
      - file: book/primer
  - caption: I. Complexity
    numbered: 2
    chapters:
      - file: book/complexity/design-error
      - file: book/complexity/distributional-complexity
      - file: book/complexity/grid-model
      - file: book/complexity/classification-rules
      - file: book/complexity/does-complexity-pay
  - caption: II. Margins
    numbered: 2
    chapters:
      - file: book/margins/restricted-bayes
      - file: book/margins/margin-limit
      - file: book/margins/curved-boundaries
      - file: book/margins/soft-margins
      - file: book/margins/mixtures
  - caption: III. Beyond the papers
    numbered: 2
    chapters:
      - file: book/beyond/best-possible-rule
      - file: book/beyond/restricted-bayes-on-the-grid
      - file: book/beyond/estimating-the-error
      - file: book/beyond/forecasting
      - file: book/beyond/richer-models
      - file: book/beyond/genes
      - file: book/beyond/real-tables
      - file: book/beyond/your-own-data
      - file: book/beyond/advice
  - caption: IV. The verdicts
    numbered: 2
    chapters:
      - file: book/reference/report
      - file: book/reference/complexity-sensitivity
      - file: book/reference/soft-margin-sensitivity
      - file: book/reference/mixture-sensitivity
  - caption: Coursework
    chapters:
      - file: book/coursework/teaching-guide
      - file: book/coursework/assignment-1
      - file: book/coursework/assignment-2
      - file: book/coursework/assignment-3
      - file: book/coursework/assignment-4
  - caption: Reference
    chapters:
      - file: book/reference/glossary
      - file: book/reference/errata
      - file: book/reference/data
      - file: book/reference/api
      - file: book/reference/performance
      - file: book/reference/bibliography
