version: "2"

linters:
  enable:
    - bodyclose
    - containedctx
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Closing what was only read loses nothing.
      exclude-functions:
        - (io.Closer).Close
        - (*os.File).Close
        - (*os.Root).Close
        - (*database/sql.Rows).Close
        - (*database/sql.Stmt).Close
        - (net.Conn).Close
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (*github.com/jackc/pgx/v5/pgconn.PgConn).Close
        - (*github.com/jackc/pgx/v5/pgconn.Pipeline).Close
        - (*github.com/xuri/excelize/v2.File).Close
        - (*github.com/fsnotify/fsnotify.Watcher).Close
        - (*github.com/rabbitmq/amqp091-go.Connection).Close
    misspell:
      ignore-rules: [forma, formas, serie]
    nolintlint:
      require-explanation: true
      require-specific: true
    # The table in docs/contributor/architecture.md, as rules. Tests may reach further.
    depguard:
      rules:
        cnab:
          list-mode: lax
          files: ["**/cnab/*.go", "**/bacen/*.go", "!$test"]
          allow: [github.com/remessa/remessa/bacen$, github.com/remessa/remessa/message$]
          deny:
            - { pkg: github.com/remessa/remessa, desc: cnab is usable alone }
        splitter:
          list-mode: strict
          files: ["**/splitter/*.go", "!$test"]
          allow: [context$, crypto/sha256$, encoding/hex$, fmt$, iter$, github.com/go-json-experiment/json, github.com/google/uuid, github.com/remessa/remessa/broker$,
                  github.com/remessa/remessa/message$]
        payment:
          list-mode: strict
          files: ["**/internal/payment/*.go", "!$test"]
          allow:
            [cmp$, crypto/sha256$, encoding/base32$, encoding/binary$, errors$, fmt$, hash/maphash$, maps$, math$, reflect$, slices$, strconv$, strings$, time$, github.com/go-json-experiment/json$,
             github.com/remessa/remessa/broker$, github.com/remessa/remessa/cnab$, github.com/remessa/remessa/internal/account$,
             github.com/remessa/remessa/internal/kit/brcode$, github.com/remessa/remessa/internal/kit/etag$,
             github.com/remessa/remessa/internal/kit/money$, github.com/remessa/remessa/internal/kit/notfound$,
             github.com/remessa/remessa/internal/payment/calendar$, github.com/remessa/remessa/internal/payment/fingerprint$,
             github.com/remessa/remessa/internal/payment/bankrecord$,
             github.com/remessa/remessa/internal/payment/reason$, github.com/remessa/remessa/message$,
             github.com/remessa/remessa/splitter$]
        broker:
          files: ["**/broker/**", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/splitter, desc: a broker does not know what a payment is }
            - { pkg: github.com/remessa/remessa/cnab, desc: a broker does not know what a payment is }
            - { pkg: github.com/remessa/remessa/internal/payment, desc: a broker does not know what a payment is }
            - { pkg: github.com/remessa/remessa/internal/journal, desc: a broker does not know what a payment is }
        ingest:
          files: ["**/ingest/**", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/settlement, desc: ingest knows no rail }
            - { pkg: github.com/remessa/remessa/broker, desc: ingest knows no broker }
            - { pkg: github.com/remessa/remessa/internal/journal, desc: ingest declares the interface that it needs }
        formats:
          files: ["**/ingest/format/**", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/internal/payment$, desc: a format reads payments and decides nothing about them }
        contract:
          list-mode: strict
          files: ["**/settlement/*.go", "!$test"]
          allow: [$gostd, github.com/remessa/remessa/message$, github.com/remessa/remessa/splitter$]
        rails:
          files: ["**/settlement/**", "!**/settlement/bankfile/*.go", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/cnab, desc: a rail knows no CNAB }
            - { pkg: github.com/remessa/remessa/ingest, desc: a rail knows no CNAB }
            - { pkg: github.com/remessa/remessa/broker, desc: a rail knows no queue }
            - { pkg: github.com/remessa/remessa/internal/payment$, desc: a rail is written against the public contract }
            - { pkg: github.com/remessa/remessa/internal/journal, desc: a rail is written against the public contract }
        bankfile:
          list-mode: strict
          files: ["**/settlement/bankfile/*.go", "!$test"]
          allow:
            [$gostd, github.com/remessa/remessa/cnab$, github.com/remessa/remessa/internal/account$, github.com/remessa/remessa/internal/kit/,
             github.com/remessa/remessa/internal/payment/bankrecord$,
             github.com/remessa/remessa/message$, github.com/remessa/remessa/settlement/sandbox$, github.com/remessa/remessa/splitter$]
        settle:
          files: ["**/internal/pipeline/pay/*.go", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/cnab, desc: settling knows no CNAB }
            - { pkg: github.com/remessa/remessa/ingest, desc: settling knows no CNAB }
            - { pkg: github.com/remessa/remessa/broker/, desc: settling knows no back end of the broker }
            - { pkg: github.com/remessa/remessa/settlement/, desc: settling knows no rail by name }
            - { pkg: github.com/remessa/remessa/internal/journal, desc: settle declares the interfaces that it needs }
        http:
          files: ["$all", "!$test", "!**/internal/web/**", "!**/ingest/upload/*.go", "!**/internal/daemon/*.go", "!**/internal/cli/*.go"]
          deny:
            - { pkg: github.com/gofiber, desc: HTTP stays in web and upload }
            - { pkg: github.com/remessa/remessa/internal/web/access, desc: HTTP stays in web and upload }
            - { pkg: github.com/remessa/remessa/internal/web/api, desc: HTTP stays in web and upload }
            - { pkg: github.com/remessa/remessa/internal/web/console, desc: HTTP stays in web and upload }
            - { pkg: github.com/remessa/remessa/internal/web/httpx, desc: HTTP stays in web and upload }
            - { pkg: github.com/remessa/remessa/internal/web/metrics, desc: HTTP stays in web and upload }
            - { pkg: github.com/remessa/remessa/ingest/upload, desc: HTTP stays in web and upload }
        handlers:
          files: ["**/internal/web/api/*.go", "**/internal/web/console/*.go", "**/internal/web/access/*.go", "**/internal/web/csvroutes/*.go", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/internal/journal, desc: a handler goes through operator }
        auth:
          list-mode: strict
          files: ["**/internal/auth/*.go", "!$test"]
          allow:
            [$gostd, github.com/remessa/remessa/message$, github.com/remessa/remessa/splitter$, github.com/remessa/remessa/internal/account$,
             github.com/remessa/remessa/internal/payment$, github.com/remessa/remessa/internal/locale$, github.com/remessa/remessa/internal/audit$]
        locale:
          list-mode: strict
          files: ["**/internal/locale/*.go", "!$test"]
          allow:
            [$gostd, golang.org/x/text, github.com/BurntSushi/toml$, github.com/remessa/remessa/message$,
             github.com/remessa/remessa/splitter$, github.com/remessa/remessa/internal/payment/calendar$]
        kit:
          files: ["**/internal/kit/**", "!$test"]
          list-mode: lax
          allow: [github.com/remessa/remessa/message$]
          deny:
            - { pkg: github.com/remessa/remessa, desc: kit imports nothing of the project but message }
        journal:
          files: ["**/internal/journal/**", "!$test"]
          deny:
            - { pkg: github.com/remessa/remessa/broker, desc: the journal knows no queue }
            - { pkg: github.com/remessa/remessa/internal/web, desc: the journal knows nothing of how it is shown }
        sqldb:
          list-mode: lax
          files: ["**/internal/journal/sqldb/*.go", "!$test"]
          allow: [github.com/remessa/remessa/internal/kit/]
          deny:
            - { pkg: github.com/remessa/remessa, desc: sqldb knows no payment }
        sql:
          files: ["$all", "!$test", "!**/internal/journal/**", "!**/internal/kit/sqlite/*.go", "!**/broker/embedded/*.go", "!**/internal/testing/**"]
          deny:
            - { pkg: database/sql, desc: SQL stays in the journal and the embedded queue }
            - { pkg: github.com/jackc/pgx, desc: SQL stays in the journal }
        amqp:
          files: ["$all", "!$test", "!**/broker/rabbitmq/*.go", "!**/internal/testing/**"]
          deny:
            - { pkg: github.com/rabbitmq/amqp091-go, desc: AMQP stays in broker/rabbitmq }
        rig:
          files: ["$all", "!$test", "!**/internal/testing/**"]
          deny:
            - { pkg: github.com/remessa/remessa/internal/testing, desc: it is for tests }
  exclusions:
    rules:
      # Paths, programs and URLs come from the operator, or from the test.
      - { linters: [gosec], text: "G(204|304|702|703|704)" }
      # Tests have made-up secrets, and seeded randomness so that a failure repeats.
      - { linters: [gosec], path: _test\.go, text: "G(101|115|404)" }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/remessa/remessa]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
