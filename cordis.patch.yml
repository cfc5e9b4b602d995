- insert:
    - id: repertoire
      name: dsh-repertoire
