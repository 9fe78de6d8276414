site_name: continuum
site_description: The theory of evolving networks
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
nav:
  - Start:
      - index.md
      - tutorial.md
      - models.md
  - Theory:
      - derivation.md
      - phases.md
      - equations.md
      - integration.md
      - degree-distribution.md
      - finite-size.md
      - master-equation.md
      - fluctuations.md
  - Evidence:
      - simulation.md
      - verdicts.md
      - test-your-generator.md
      - data-files.md
      - check-method.md
      - fit.md
      - histories.md
  - The paper:
      - paper.md
      - open-questions.md
  - Reference:
      - command-line.md
      - api.md
      - support.md
      - performance.md
      - architecture.md
      - changelog.md
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.arithmatex: { generic: true }
extra_javascript:
  - https://cdn.jsdelivr.net/npm/mathjax@3/es5/tex-mml-chtml.js
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., validation]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false }
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
