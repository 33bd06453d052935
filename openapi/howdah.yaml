openapi: 3.0.1
info:
  description: Many PostgreSQL servers that answer as one database.
  title: Howdah
  version: "1"
servers:
- url: /
security:
- token: []
paths:
  /v1/advice:
    get:
      description: It changes nothing.
      operationId: advise
      parameters:
      - description: "The tenant column's name, without quotes. By default, the one\
          \ that most tables have."
        in: query
        name: key
        required: false
        schema:
          type: string
          nullable: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Advice"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Propose a placement for each local table
      tags:
      - Tables and shards
  /v1/batch:
    post:
      description: "A failure's problem has `statementIndex`, counted from 0."
      operationId: batch
      requestBody:
        content:
          application/json:
            example:
              statements:
              - sql: "CREATE TABLE IF NOT EXISTS notes (id int, body text) DISTRIBUTED\
                  \ BY (id)"
              - sql: "INSERT INTO notes VALUES ($1, $2)"
                params:
                - 1
                - first
              - sql: SELECT count(*) FROM notes
            schema:
              $ref: "#/components/schemas/Batch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Results"
          description: A result for each statement.
          headers:
            Howdah-Query-Id:
              schema:
                type: string
              style: simple
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: "Run statements, all or nothing"
      tags:
      - SQL
  /v1/colocation-groups:
    get:
      operationId: listGroups
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsColocationGroup"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the colocation groups
      tags:
      - Tables and shards
  /v1/colocation-groups/{group}:
    get:
      operationId: getGroup
      parameters:
      - example: 1
        in: path
        name: group
        required: true
        schema:
          type: integer
          format: int32
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ColocationGroup"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: "Show a colocation group, with its shards"
      tags:
      - Tables and shards
  /v1/colocation-groups/{group}/isolate:
    post:
      description: "Gives one key a shard of its own on a worker, and moves all other\
        \ shards off that worker."
      operationId: isolateKey
      parameters:
      - example: 1
        in: path
        name: group
        required: true
        schema:
          type: integer
          format: int32
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Isolation"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Isolate a key
      tags:
      - Tables and shards
  /v1/colocation-groups/{group}/shards/{index}/move:
    post:
      description: With the rows of every table in its group.
      operationId: moveShard
      parameters:
      - example: 1
        in: path
        name: group
        required: true
        schema:
          type: integer
          format: int32
      - example: 17
        in: path
        name: index
        required: true
        schema:
          type: integer
          format: int32
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Destination"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Move a shard
      tags:
      - Tables and shards
  /v1/foreign-servers:
    get:
      operationId: listForeignServers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsForeignServer"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the foreign servers
      tags:
      - Foreign segments
    post:
      description: The login is the admin and query tokens'. Nothing connects to it
        yet. Needs the admin token.
      operationId: createForeignServer
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewForeignServer"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ForeignServer"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Define a foreign server and its login
      tags:
      - Foreign segments
  /v1/foreign-servers/{name}:
    delete:
      description: Needs the admin token.
      operationId: dropForeignServer
      parameters:
      - example: east
        in: path
        name: name
        required: true
        schema:
          type: string
      - description: "Also drops its segments, roles' user mappings, and the foreign\
          \ tables that were created on it."
        in: query
        name: cascade
        required: false
        schema:
          type: boolean
          default: false
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Drop a foreign server and its login
      tags:
      - Foreign segments
  /v1/foreign-tables:
    get:
      operationId: listForeignTables
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsForeignTable"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the foreign tables
      tags:
      - Foreign segments
    post:
      description: Needs the admin token.
      operationId: createForeignTable
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewForeignTable"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ForeignTable"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Create a foreign table
      tags:
      - Foreign segments
  /v1/foreign-tables/{table}/segments:
    get:
      description: "Connects to each, to tell its health."
      operationId: listSegments
      parameters:
      - example: sales
        in: path
        name: table
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsSegment"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List a foreign table's segments
      tags:
      - Foreign segments
    post:
      description: It is added whatever its health. Needs the admin token.
      operationId: addSegment
      parameters:
      - example: sales
        in: path
        name: table
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewSegment"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Segment"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Add a segment
      tags:
      - Foreign segments
  /v1/foreign-tables/{table}/segments/{server}:
    delete:
      description: Its server is not touched. Needs the admin token.
      operationId: dropSegment
      parameters:
      - example: sales
        in: path
        name: table
        required: true
        schema:
          type: string
      - example: east
        in: path
        name: server
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Drop a segment
      tags:
      - Foreign segments
  /v1/imports:
    post:
      description: "Copies its rows into the cluster's empty tables of the same names,\
        \ unless the check finds a problem."
      operationId: startImport
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewImport"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Import a running PostgreSQL
      tags:
      - Jobs
  /v1/imports/check:
    post:
      description: "Lists what would harm the source, be missed or fail. It changes\
        \ nothing."
      operationId: checkImport
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewImport"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ImportCheck"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Check an import
      tags:
      - Jobs
  /v1/imports/{id}:
    get:
      operationId: getImport
      parameters:
      - description: Its job's id.
        example: 7
        in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Import"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Show an import's phase and lag
      tags:
      - Jobs
  /v1/imports/{id}/finish:
    post:
      description: "Stop the source's writes first. The reply comes when the import\
        \ is ready, or after 10 s. The job then compares both sides."
      operationId: finishImport
      parameters:
      - description: Its job's id.
        example: 7
        in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Import"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Finish an import that follows its source
      tags:
      - Jobs
  /v1/jobs:
    get:
      description: "The last 100, newest first. They run one at a time, oldest first."
      operationId: listJobs
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsJob"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the jobs
      tags:
      - Jobs
  /v1/jobs/{id}:
    delete:
      description: "Its finished steps stay, and the one under way is undone. A job\
        \ that has ended stays as it is."
      operationId: cancelJob
      parameters:
      - example: 7
        in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Cancel a job
      tags:
      - Jobs
    get:
      operationId: getJob
      parameters:
      - example: 7
        in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Show a job
      tags:
      - Jobs
  /v1/jobs/{id}/throttle:
    put:
      description: Limits the rows that a queued or running job copies in a second.
      operationId: throttleJob
      parameters:
      - example: 7
        in: path
        name: id
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Throttle"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Throttle a job
      tags:
      - Jobs
  /v1/queries:
    get:
      description: "Queries, batches and loads on all coordinators. The query token\
        \ sees only its own."
      operationId: listQueries
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsRunningQuery"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List what is running
      tags:
      - SQL
  /v1/queries/{id}:
    delete:
      description: "It fails soon after, with SQLSTATE 57014."
      operationId: cancelQuery
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Cancel a query
      tags:
      - SQL
  /v1/query:
    post:
      description: "Several statements run as one transaction, and the last one's\
        \ result streams back. A field of the body takes the place of the query parameter\
        \ with its name."
      operationId: query
      parameters:
      - description: The id of the session to run in.
        in: query
        name: session
        required: false
        schema:
          type: string
          nullable: true
      - in: query
        name: values
        required: false
        schema:
          type: string
          enum:
          - json
          - text
          nullable: true
      - description: Cancels the call after this many milliseconds.
        in: query
        name: timeoutMs
        required: false
        schema:
          type: integer
          format: int64
          nullable: true
      - description: "For CSV: start with a BOM, and put ' before a value that a spreadsheet\
          \ would run or round."
        in: query
        name: spreadsheet
        required: false
        schema:
          type: boolean
          nullable: true
      requestBody:
        content:
          application/json:
            example:
              sql: "SELECT n, n * n AS square FROM generate_series(1, $1::int) n"
              params:
              - 3
            schema:
              $ref: "#/components/schemas/Query"
          application/sql:
            example: SELECT version()
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Result"
            application/x-ndjson:
              schema:
                type: string
            text/csv:
              schema:
                type: string
          description: "The result. After a late error, JSON ends with an \"error\"\
            \ member, NDJSON with an \"error\" line, and CSV with a broken connection."
          headers:
            Howdah-Query-Id:
              schema:
                type: string
              style: simple
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Run SQL
      tags:
      - SQL
  /v1/rebalance:
    post:
      description: "Evens out the workers' bytes with few moves, while reads and writes\
        \ go on."
      operationId: rebalance
      parameters:
      - description: Only shows the moves.
        example: true
        in: query
        name: dryRun
        required: false
        schema:
          type: boolean
          nullable: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RebalancePlan"
          description: A dry run's moves.
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: The job.
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Rebalance
      tags:
      - Tables and shards
  /v1/restore-points:
    post:
      description: Servers that are each recovered to their target make one consistent
        cluster. Keep the reply with your backups. Every server must be up.
      operationId: createRestorePoint
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsRecoveryTarget"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Make a restore point
      tags:
      - Cluster
  /v1/sessions:
    post:
      description: "It holds settings, a transaction and cursors between calls. An\
        \ idle one expires."
      operationId: openSession
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/OpenedSession"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Open a session
      tags:
      - SQL
  /v1/sessions/{id}:
    delete:
      description: "Cancels its running call, and rolls back."
      operationId: closeSession
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Close a session
      tags:
      - SQL
    get:
      description: "This is a call in the session, and waits its turn."
      operationId: getSession
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Session"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Show a session
      tags:
      - SQL
  /v1/statements:
    delete:
      description: On all coordinators.
      operationId: resetStatements
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Reset the statements' statistics
      tags:
      - Cluster
    get:
      description: "By shape and role, summed over all coordinators. Any token but\
        \ the admin's sees only its own."
      operationId: listStatements
      parameters:
      - description: The figure whose largest values come first.
        in: query
        name: sort
        required: false
        schema:
          type: string
          default: time
          enum:
          - time
          - calls
          - mean
          - max
          - rows
          - bytes
          - errors
      - description: How many to list.
        in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 100
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GatheredStatementUsage"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the costliest statements
      tags:
      - Cluster
  /v1/statements/totals:
    get:
      description: "Since the coordinators started, whatever was reset. The difference\
        \ of two answers gives throughput and latency."
      operationId: getStatementTotals
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/StatementTotals"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Count all statements
      tags:
      - Cluster
  /v1/tables:
    get:
      description: "With placement, size and skew. Partitions count as part of their\
        \ table."
      operationId: listTables
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsTable"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the tables
      tags:
      - Tables and shards
  /v1/tables/{table}:
    get:
      operationId: getTable
      parameters:
      - description: "A table or schema.table, as SQL spells it."
        example: orders
        in: path
        name: table
        required: true
        schema:
          type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Table"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Show a table
      tags:
      - Tables and shards
  /v1/tables/{table}/distribution:
    delete:
      operationId: undistributeTable
      parameters:
      - description: "A table or schema.table, as SQL spells it."
        example: orders
        in: path
        name: table
        required: true
        schema:
          type: string
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Make a table local
      tags:
      - Tables and shards
    put:
      description: "Sets its placement, key, shard count or colocation. The table\
        \ is locked while its rows move."
      operationId: distributeTable
      parameters:
      - description: "A table or schema.table, as SQL spells it."
        example: orders
        in: path
        name: table
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Distribution"
        required: true
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: "Distribute a table, or change how"
      tags:
      - Tables and shards
  /v1/tables/{table}/rows:
    post:
      description: "Streamed, and all or nothing. An error names the line, and any\
        \ option that would settle it."
      operationId: load
      parameters:
      - description: "A table or schema.table, as SQL spells it."
        example: notes
        in: path
        name: table
        required: true
        schema:
          type: string
      - description: "Whether a CSV file has a header. Default: true."
        in: query
        name: header
        required: false
        schema:
          type: boolean
          nullable: true
      - description: "One character, or comma, semicolon, tab or bar. Default: whichever\
          \ of those fits."
        in: query
        name: delimiter
        required: false
        schema:
          type: string
          nullable: true
      - description: "The table's columns in the file's order, with commas between."
        in: query
        name: columns
        required: false
        schema:
          type: string
          nullable: true
      - description: "Header names or keys whose values are left out, with commas\
          \ between."
        in: query
        name: ignore
        required: false
        schema:
          type: string
          nullable: true
      - description: "Whether to cut spaces off text, and read blank text as NULL.\
          \ Default: false."
        in: query
        name: trim
        required: false
        schema:
          type: boolean
          nullable: true
      - description: How many lines to pass over first.
        in: query
        name: skip
        required: false
        schema:
          type: integer
          format: int32
          nullable: true
      - description: "Default: the one in Content-Type, or else UTF-8."
        in: query
        name: charset
        required: false
        schema:
          type: string
          nullable: true
      - description: How to read 03/04/2026.
        in: query
        name: dateOrder
        required: false
        schema:
          type: string
          enum:
          - dmy
          - mdy
          - ymd
      - description: The mark before decimals.
        in: query
        name: decimal
        required: false
        schema:
          type: string
          enum:
          - point
          - comma
      - description: "Whether a CSV row with only empty fields is no row, or one of\
          \ NULLs."
        in: query
        name: emptyRows
        required: false
        schema:
          type: string
          enum:
          - skip
          - keep
      - description: The id of the session to run in.
        in: query
        name: session
        required: false
        schema:
          type: string
          nullable: true
      - description: Cancels the call after this many milliseconds.
        in: query
        name: timeoutMs
        required: false
        schema:
          type: integer
          format: int64
          nullable: true
      - description: "The unquoted CSV text that means NULL. Default: nothing."
        in: query
        name: "null"
        required: false
        schema:
          type: string
          nullable: true
      requestBody:
        content:
          application/x-ndjson:
            example: |
              {"id": 4}
              {"id": 5}
            schema:
              type: string
          text/csv:
            example: |
              id,body
              2,second
              3,third
            schema:
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Loaded"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Load a file into a table
      tags:
      - SQL
  /v1/tables/{table}/shards:
    get:
      operationId: listShards
      parameters:
      - description: "A table or schema.table, as SQL spells it."
        example: orders
        in: path
        name: table
        required: true
        schema:
          type: string
      - description: Only the shard of this value of the key.
        example: 42
        in: query
        name: key
        required: false
        schema:
          type: string
          nullable: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsShard"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List a table's shards
      tags:
      - Tables and shards
  /v1/tenants:
    delete:
      description: On all coordinators.
      operationId: resetTenants
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Reset the keys' statistics
      tags:
      - Cluster
    get:
      description: "What the statements for one value of a distribution key have cost,\
        \ over all coordinators. It needs the admin token."
      operationId: listTenants
      parameters:
      - description: The figure whose largest values come first.
        in: query
        name: sort
        required: false
        schema:
          type: string
          default: time
          enum:
          - time
          - calls
          - mean
          - max
          - rows
          - bytes
          - errors
      - description: How many to list.
        in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 100
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GatheredTenantUsage"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the busiest keys
      tags:
      - Cluster
  /v1/token:
    get:
      operationId: getToken
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Token"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Tell which token this is
      tags:
      - Cluster
  /v1/tokens:
    get:
      description: Needs the admin token.
      operationId: listTokens
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsRoleToken"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the roles' tokens
      tags:
      - Cluster
    post:
      description: Needs the admin token.
      operationId: issueToken
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewRoleToken"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RoleToken"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Issue a token that stands for a role
      tags:
      - Cluster
  /v1/tokens/{id}:
    delete:
      description: Other coordinators refuse it within a second. Needs the admin token.
      operationId: revokeToken
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: integer
          format: int64
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Revoke a role's token
      tags:
      - Cluster
  /v1/transactions:
    get:
      description: "Those of all coordinators that are open, wait or are in doubt.\
        \ The oldest comes first."
      operationId: listTransactions
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsTransaction"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the transactions
      tags:
      - Cluster
  /v1/transactions/{id}:
    delete:
      description: "It is rolled back, and its session ends with SQLSTATE 57P01, as\
        \ with `pg_terminate_backend`."
      operationId: endTransaction
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: End a transaction
      tags:
      - Cluster
  /v1/verify:
    post:
      description: "Checks that schemas match, that every row is on its owner and\
        \ that reference copies are equal. If not, the job fails, and its result lists\
        \ the problems."
      operationId: verify
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Verify the cluster
      tags:
      - Jobs
  /v1/workers:
    get:
      operationId: listWorkers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ItemsWorker"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: List the workers
      tags:
      - Cluster
    post:
      description: "It gets no shards until a rebalance. For a name that is known,\
        \ this records its new address."
      operationId: addWorker
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewWorker"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Worker"
          description: It is a member.
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: A job gives it the schema and the reference tables.
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Add a worker
      tags:
      - Cluster
  /v1/workers/{name}:
    delete:
      description: "It must hold no shards, and need not be running."
      operationId: removeWorker
      parameters:
      - example: worker-3
        in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Remove a worker
      tags:
      - Cluster
  /v1/workers/{name}/drain:
    delete:
      operationId: undrainWorker
      parameters:
      - example: worker-3
        in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Let a drained worker take shards again
      tags:
      - Cluster
    post:
      description: Moves all of its shards to the others. It gets no new ones.
      operationId: drainWorker
      parameters:
      - example: worker-3
        in: path
        name: name
        required: true
        schema:
          type: string
      responses:
        "202":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
          description: Accepted
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error.
      summary: Drain a worker
      tags:
      - Cluster
components:
  schemas:
    Advice:
      type: object
      properties:
        key:
          type: string
          description: The tenant column. Absent if none was found.
        sql:
          type: string
          description: Places the tables. Its comments repeat the rest.
        tables:
          type: array
          items:
            $ref: "#/components/schemas/Proposal"
    Batch:
      type: object
      properties:
        session:
          type: string
          description: The id of the session to run in.
        statements:
          type: array
          items:
            $ref: "#/components/schemas/Statement"
        timeoutMs:
          type: integer
          format: int64
          description: Cancels the call after this many milliseconds.
        values:
          type: string
          enum:
          - json
          - text
      required:
      - statements
    ColocationGroup:
      type: object
      properties:
        bytes:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        id:
          type: integer
          format: int32
          example: 1
        isDefault:
          type: boolean
          description: Whether new tables with this key type and shard count join
            it.
        keyType:
          type: string
          description: Absent for a random table's group.
          example: bigint
        rows:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        shardCount:
          type: integer
          format: int32
          example: 1024
        shards:
          type: array
          description: Only when one group is asked for.
          items:
            $ref: "#/components/schemas/Shard"
        skew:
          type: number
          format: double
          description: "The most bytes that a worker has, over the workers' mean.\
            \ 1 is even. Absent if a size is unknown."
          example: 1.04
        tables:
          type: array
          items:
            type: string
        workers:
          type: array
          items:
            $ref: "#/components/schemas/Share"
    Column:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
          description: As in pg_type.typname.
    Cost:
      type: object
      description: The constraints that will cost a write a second server.
      properties:
        constraint:
          type: string
        remedy:
          type: string
    Destination:
      type: object
      properties:
        to:
          type: string
          description: A worker's name.
          example: worker-2
      required:
      - to
    Distribution:
      type: object
      description: "What is left out stays as it is, or takes its default."
      example:
        key: tenant_id
        shardCount: 64
      properties:
        colocateWith:
          type: string
          description: "A table, \"default\" or \"none\"."
        key:
          type: string
          description: "The distribution column's name, without quotes."
        placement:
          type: string
          default: hashed
          enum:
          - local
          - hashed
          - random
          - reference
        shardCount:
          type: integer
          format: int32
        withColocated:
          type: boolean
          description: "Takes the other tables of its group along, so that foreign\
            \ keys between them stay on one worker."
    ForeignColumn:
      type: object
      properties:
        columnName:
          type: string
          description: "On the segments, if it is not the same there."
        name:
          type: string
        type:
          type: string
          example: "numeric(8,2)"
      required:
      - name
      - type
    ForeignServer:
      type: object
      description: An option that is not set is left out.
      properties:
        connectTimeout:
          type: integer
          format: int32
          example: 10
        dbname:
          type: string
          example: shop
        host:
          type: string
          example: db.east.example.com
        name:
          type: string
          example: east
        port:
          type: integer
          format: int32
          example: 5432
        readTimeout:
          type: integer
          format: int32
          example: 60
        sslmode:
          type: string
          example: verify-full
        user:
          type: string
          example: reader
    ForeignTable:
      type: object
      properties:
        name:
          type: string
          example: orders
        schema:
          type: string
          example: public
        segments:
          type: array
          description: The servers that it reads.
          example:
          - east
          - west
          items:
            type: string
            description: The servers that it reads.
            example: "[\"east\",\"west\"]"
        server:
          type: string
          example: east
    GatheredStatementUsage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/StatementUsage"
        missingCoordinators:
          type: integer
          format: int32
          description: "How many coordinators did not answer, and are left out."
          example: 0
    GatheredTenantUsage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/TenantUsage"
        missingCoordinators:
          type: integer
          format: int32
          description: "How many coordinators did not answer, and are left out."
          example: 0
    Import:
      type: object
      properties:
        changes:
          type: integer
          format: int64
          description: How many changes it has applied since the load.
          example: 48210
        finishing:
          type: boolean
          description: Whether it has been told to finish.
        job:
          $ref: "#/components/schemas/Job"
        lagBytes:
          type: integer
          format: int64
          description: "While it follows, how much of the source's log it has yet\
            \ to apply."
          example: 16384
        lagMillis:
          type: integer
          format: int64
          description: "While it follows, the longest that a commit has lately taken\
            \ to reach the cluster."
          example: 85
        phase:
          type: string
          enum:
          - checking
          - loading
          - following
          - comparing
          - compared
        ready:
          type: boolean
          description: "Whether the cluster has all of the source's writes, so that\
            \ the application can move."
    ImportCheck:
      type: object
      properties:
        needsSchema:
          type: boolean
          description: Whether the cluster has none of them.
        problems:
          type: array
          description: What stops the import.
          items:
            $ref: "#/components/schemas/ImportFinding"
        source:
          $ref: "#/components/schemas/SourceAddress"
        tables:
          type: integer
          format: int32
          description: How many tables it would copy.
          example: 12
        warnings:
          type: array
          items:
            $ref: "#/components/schemas/ImportFinding"
    ImportFinding:
      type: object
      properties:
        hint:
          type: string
          example: Run ALTER TABLE "public"."history" REPLICA IDENTITY FULL on the
            source.
        message:
          type: string
          example: "table public.history has no replica identity, so publishing it\
            \ would make its updates and deletes fail"
    Isolation:
      type: object
      properties:
        key:
          type: string
          description: A value of the group's distribution key.
          example: "42"
        to:
          type: string
          description: A worker's name.
          example: worker-2
      required:
      - key
      - to
    ItemsColocationGroup:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/ColocationGroup"
    ItemsForeignServer:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/ForeignServer"
    ItemsForeignTable:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/ForeignTable"
    ItemsJob:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Job"
    ItemsRecoveryTarget:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/RecoveryTarget"
    ItemsRoleToken:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/RoleToken"
    ItemsRunningQuery:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/RunningQuery"
    ItemsSegment:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Segment"
    ItemsShard:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Shard"
    ItemsTable:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Table"
    ItemsTransaction:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Transaction"
    ItemsWorker:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Worker"
    Job:
      type: object
      properties:
        createdAt:
          type: string
          format: date-time
        error:
          $ref: "#/components/schemas/JobError"
        finishedAt:
          type: string
          format: date-time
        id:
          type: string
          example: "7"
        kind:
          type: string
          enum:
          - join
          - drain
          - move
          - rebalance
          - distribute
          - verify
          - isolate
          - tidy
          - import
          example: rebalance
        progress:
          $ref: "#/components/schemas/JobProgress"
        request:
          type: object
          additionalProperties:
            type: object
            description: What was asked for.
          description: What was asked for.
        result:
          type: object
          additionalProperties:
            type: object
            description: "What it found or did, once it has ended."
          description: "What it found or did, once it has ended."
        rowsPerSecond:
          type: integer
          format: int64
          description: "Its throttle, if it has one."
          example: 50000
        startedAt:
          type: string
          format: date-time
        state:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
    JobError:
      type: object
      properties:
        detail:
          type: string
        errorDetail:
          type: string
        hint:
          type: string
        node:
          type: string
        sqlState:
          type: string
    JobProgress:
      type: object
      properties:
        done:
          type: integer
          format: int64
          example: 120
        message:
          type: string
          description: What it is doing or waiting for.
          example: moving 16 shards of group 1
        total:
          type: integer
          format: int64
          description: 0 until it is known.
          example: 341
        unit:
          type: string
          example: shards
    LatencyBucket:
      type: object
      description: A cumulative histogram.
      properties:
        calls:
          type: integer
          format: int64
          example: 9000
        upToMs:
          type: number
          format: double
          example: 2.5
    Loaded:
      type: object
      properties:
        rowCount:
          type: integer
          format: int64
        skippedLines:
          type: integer
          format: int64
          description: "Titles and empty rows, if there were any."
    NewForeignServer:
      type: object
      example:
        name: east
        host: db.east.example.com
        dbname: shop
        user: reader
        password: secret
      properties:
        connectTimeout:
          type: integer
          format: int32
          default: 10
          description: In seconds.
        dbname:
          type: string
          description: "The user's name, if left out."
        host:
          type: string
          example: db.east.example.com
        name:
          type: string
          example: east
        password:
          type: string
          format: password
          writeOnly: true
        port:
          type: integer
          format: int32
          default: 5432
        readTimeout:
          type: integer
          format: int32
          default: 300
          description: The seconds that it may send nothing for; 0 for no limit.
        sslmode:
          type: string
          default: prefer
        user:
          type: string
      required:
      - host
      - name
      - user
    NewForeignTable:
      type: object
      example:
        name: sales
        server: east
        columns:
        - name: id
          type: int
        - name: amount
          type: "numeric(8,2)"
      properties:
        columns:
          type: array
          items:
            $ref: "#/components/schemas/ForeignColumn"
        name:
          type: string
          example: sales
        schema:
          type: string
          default: public
        schemaName:
          type: string
          description: "On the segments, if it is not the same there."
        server:
          type: string
          description: What it reads while it has no segment.
        tableName:
          type: string
          description: "On the segments, if it is not the same there."
      required:
      - columns
      - name
      - server
    NewImport:
      type: object
      example:
        url: postgresql://owner@db.example.com/shop
        password: secret
        follow: true
      properties:
        exclude:
          type: array
          description: "Tables to leave out, as SQL spells them."
          items:
            type: string
            description: "Tables to leave out, as SQL spells them."
        follow:
          type: boolean
          default: false
          description: Whether to apply the source's changes until it is told to finish.
        parallel:
          type: integer
          format: int32
          default: 4
          description: How many parts of tables to load at once.
        password:
          type: string
          format: password
          description: For a URL that has none.
          writeOnly: true
        skipLargeObjects:
          type: boolean
          default: false
          description: Whether to start although the source has large objects.
        url:
          type: string
          description: The source. Its only option is sslmode.
          writeOnly: true
      required:
      - url
    NewRoleToken:
      type: object
      properties:
        note:
          type: string
          description: What it is for.
          example: billing service
        role:
          type: string
          example: app
      required:
      - role
    NewSegment:
      type: object
      example:
        server: east
      properties:
        schemaName:
          type: string
          description: If it is not the foreign table's.
        server:
          type: string
        tableName:
          type: string
          description: If it is not the foreign table's.
      required:
      - server
    NewWorker:
      type: object
      properties:
        address:
          type: string
          description: Its gRPC host and port.
          example: 127.0.0.1:9093
          pattern: "^([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{1,5}$"
        name:
          type: string
          example: worker-3
          pattern: "^(?!catalog$)[A-Za-z0-9][A-Za-z0-9._-]{0,62}$"
      required:
      - address
      - name
    Notice:
      type: object
      properties:
        detail:
          type: string
        hint:
          type: string
        message:
          type: string
        severity:
          type: string
          description: Such as NOTICE or WARNING.
        sqlState:
          type: string
      required:
      - message
      - severity
      - sqlState
    OpenedSession:
      type: object
      properties:
        id:
          type: string
    PlannedMove:
      type: object
      properties:
        bytes:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        from:
          type: string
          example: worker-1
        group:
          type: integer
          format: int32
          example: 1
        index:
          type: integer
          format: int32
          example: 17
        rows:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        to:
          type: string
          example: worker-3
    PlannedWorker:
      type: object
      properties:
        bytesAfter:
          type: integer
          format: int64
        bytesBefore:
          type: integer
          format: int64
        name:
          type: string
          example: worker-3
    Problem:
      type: object
      description: "An error, as in RFC 9457."
      properties:
        column:
          type: string
        constraint:
          type: string
        detail:
          type: string
          description: PostgreSQL's message.
        errorDetail:
          type: string
          description: PostgreSQL's detail.
        hint:
          type: string
        line:
          type: integer
          format: int64
          description: "In a load: the file's line, from 1."
        node:
          type: string
          description: The server that failed.
        outcomes:
          type: array
          description: "If they were asked for: those of the statements that began."
          items:
            $ref: "#/components/schemas/StatementOutcome"
        position:
          type: integer
          format: int32
          description: "The place in the SQL, in characters from 1."
        sqlState:
          type: string
          description: "0A000 means not supported, and the hint says what to do."
        statementIndex:
          type: integer
          format: int32
          description: "In a batch: the statement that failed, from 0."
        status:
          type: integer
          format: int32
        table:
          type: string
        title:
          type: string
      required:
      - detail
      - sqlState
      - status
    Proposal:
      type: object
      properties:
        bytes:
          type: integer
          format: int64
        costs:
          type: array
          description: The constraints that will cost a write a second server.
          items:
            $ref: "#/components/schemas/Cost"
        key:
          type: string
        name:
          type: string
        placement:
          type: string
          enum:
          - local
          - hashed
          - random
          - reference
        reason:
          type: string
        refusals:
          type: array
          description: What would be refused with 0A000.
          items:
            type: string
            description: What would be refused with 0A000.
    Query:
      type: object
      properties:
        outcomes:
          type: boolean
          description: "Whether the result, or the error, says what has become of\
            \ each statement."
        params:
          type: array
          description: "The values of $1, $2 and so on."
          items:
            type: object
        session:
          type: string
          description: The id of the session to run in.
        sql:
          type: string
          description: "One statement, or several."
        timeoutMs:
          type: integer
          format: int64
          description: Cancels the call after this many milliseconds.
        values:
          type: string
          enum:
          - json
          - text
      required:
      - sql
    RebalancePlan:
      type: object
      properties:
        bytes:
          type: integer
          format: int64
          description: Of all the moves.
        moves:
          type: array
          items:
            $ref: "#/components/schemas/PlannedMove"
        workers:
          type: array
          items:
            $ref: "#/components/schemas/PlannedWorker"
    RecoveryTarget:
      type: object
      properties:
        lsn:
          type: string
          description: Its recovery_target_lsn.
          example: 0/3000158
        server:
          type: string
          description: "`catalog`, or a worker's name."
          example: worker-1
        walFile:
          type: string
          description: The last WAL segment that it needs.
          example: "000000010000000000000003"
    Result:
      type: object
      properties:
        columns:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        commandTag:
          type: string
          description: "As PostgreSQL gives it, such as INSERT 0 2."
        error:
          $ref: "#/components/schemas/Problem"
        notices:
          type: array
          description: The notices and warnings that the statements raised.
          items:
            $ref: "#/components/schemas/Notice"
        outcomes:
          type: array
          description: If they were asked for.
          items:
            $ref: "#/components/schemas/StatementOutcome"
        rowCount:
          type: integer
          format: int64
          description: "Rows returned or, for a statement with no result, changed."
        rows:
          type: array
          items:
            type: array
            items:
              type: object
        stats:
          $ref: "#/components/schemas/Stats"
    Results:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: "#/components/schemas/Result"
    RoleToken:
      type: object
      properties:
        id:
          type: integer
          format: int64
          example: 1
        issuedAt:
          type: string
          format: date-time
        note:
          type: string
          example: billing service
        role:
          type: string
          example: app
        token:
          type: string
          description: Only in the reply that issues it.
          example: howdah_5f0c
    RunningQuery:
      type: object
      properties:
        elapsedMs:
          type: integer
          format: int64
          example: 1250
        id:
          type: string
        session:
          type: string
        sql:
          type: string
          description: Its first 2000 characters.
          example: SELECT count(*) FROM orders
        startedAt:
          type: string
          format: date-time
    Segment:
      type: object
      properties:
        added:
          type: boolean
          description: "False for the table's own server, which it reads while it\
            \ has no segment."
        error:
          type: string
          example: the connection was refused
        healthy:
          type: boolean
          description: "Whether a worker could just now log in, and found the declared\
            \ columns."
          example: false
        schemaName:
          type: string
          example: public
        server:
          type: string
          example: west
        sqlState:
          type: string
          description: Of the error that a query would fail with.
          example: "08001"
        tableName:
          type: string
          example: orders
    Session:
      type: object
      properties:
        id:
          type: string
        transaction:
          type: string
          description: Whether a transaction block is open. A failed one can only
            be rolled back.
          enum:
          - none
          - open
          - failed
    Shard:
      type: object
      properties:
        bytes:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        group:
          type: integer
          format: int32
          example: 1
        index:
          type: integer
          format: int32
          example: 17
        isolated:
          type: boolean
          description: "Whether it is one key's own, taken out of another shard's\
            \ range."
        maxHash:
          type: integer
          format: int64
          description: Its highest hash.
          example: -2071986177
        minHash:
          type: integer
          format: int64
          description: Its lowest hash.
          example: -2076180480
        rows:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        worker:
          type: string
          example: worker-2
    Share:
      type: object
      description: Empty unless it is distributed.
      properties:
        bytes:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        rows:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        shards:
          type: integer
          format: int32
          example: 512
        worker:
          type: string
          example: worker-1
    SourceAddress:
      type: object
      properties:
        dbname:
          type: string
          example: shop
        host:
          type: string
          example: db.example.com
        port:
          type: integer
          format: int32
          example: 5432
        sslmode:
          type: string
          example: prefer
        user:
          type: string
          example: owner
    Statement:
      type: object
      properties:
        params:
          type: array
          items:
            type: object
        sql:
          type: string
      required:
      - sql
    StatementOutcome:
      type: object
      description: What has become of one statement by the end of its call.
      properties:
        commandTag:
          type: string
          description: Absent unless it ran to its end.
        notices:
          type: array
          items:
            $ref: "#/components/schemas/Notice"
        sql:
          type: string
          description: Its first 200 characters.
        state:
          type: string
          enum:
          - committed
          - rolled-back
          - uncommitted
          - failed
          - unknown
    StatementTotals:
      type: object
      properties:
        at:
          type: string
          format: date-time
        calls:
          type: integer
          format: int64
          example: 10500
        epoch:
          type: string
          description: "Changes when a coordinator comes, goes or restarts. Compare\
            \ only totals of one epoch."
        errors:
          type: integer
          format: int64
          example: 3
        latency:
          type: array
          description: A cumulative histogram.
          items:
            $ref: "#/components/schemas/LatencyBucket"
        missingCoordinators:
          type: integer
          format: int32
          description: "How many coordinators did not answer, and are left out."
          example: 0
        totalMs:
          type: number
          format: double
          example: 9120.5
    StatementUsage:
      type: object
      properties:
        bytesMoved:
          type: integer
          format: int64
          description: Of the rows that workers and segments sent.
          example: 20480
        calls:
          type: integer
          format: int64
          example: 120
        errors:
          type: integer
          format: int64
          description: Those of the calls that failed.
          example: 1
        id:
          type: string
          description: "The shape's, which is the same on every coordinator."
          example: 9f3c0e1a5b7d2c44
        maxMs:
          type: number
          format: double
          example: 12.5
        meanMs:
          type: number
          format: double
          example: 0.702
        plans:
          type: object
          additionalProperties:
            type: integer
            format: int64
            description: The calls by their kind of plan.
          description: The calls by their kind of plan.
          example:
            routed: 120
        role:
          type: string
          description: The one that logged in.
          example: howdah_user
        rows:
          type: integer
          format: int64
          description: Returned or changed.
          example: 360
        since:
          type: string
          format: date-time
          description: When the counting began.
        statement:
          type: string
          description: With `?` for each constant and parameter.
          example: SELECT * FROM orders WHERE tenant = ?
        totalMs:
          type: number
          format: double
          example: 84.2
    Stats:
      type: object
      properties:
        merge:
          type: string
          enum:
          - streaming
          - eager
          - none
        rowsFromSegments:
          type: integer
          format: int64
        rowsShuffled:
          type: integer
          format: int64
          description: Rows sent to workers as a stage's input.
        rowsToCoordinator:
          type: integer
          format: int64
          description: Rows that workers sent to the coordinator or the catalog.
        segments:
          type: integer
          format: int32
          description: Foreign segments read.
        tasks:
          type: integer
          format: int32
          description: The plan's statements that ran on workers and segments.
        workers:
          type: integer
          format: int32
          description: Workers that ran a task.
    Table:
      type: object
      properties:
        bytes:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down. A reference table has
            this much on each server.
        group:
          type: integer
          format: int32
          description: A distributed table's colocation group.
          example: 1
        key:
          type: string
          description: A hashed table's distribution column.
          example: tenant_id
        name:
          type: string
          description: "With its schema, as SQL spells it."
          example: public.orders
        placement:
          type: string
          enum:
          - local
          - hashed
          - random
          - reference
        rows:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        shardCount:
          type: integer
          format: int32
          example: 1024
        skew:
          type: number
          format: double
          description: "The most bytes that a worker has, over the workers' mean.\
            \ 1 is even. Absent if a size is unknown."
          example: 1.04
        workers:
          type: array
          description: Empty unless it is distributed.
          items:
            $ref: "#/components/schemas/Share"
    TenantUsage:
      type: object
      properties:
        bytesMoved:
          type: integer
          format: int64
          description: Of the rows that workers and segments sent.
          example: 20480
        calls:
          type: integer
          format: int64
          example: 120
        errors:
          type: integer
          format: int64
          description: Those of the calls that failed.
          example: 1
        group:
          type: integer
          format: int32
          description: The key's colocation group.
          example: 1
        key:
          type: string
          example: "42"
        maxMs:
          type: number
          format: double
          example: 12.5
        meanMs:
          type: number
          format: double
          example: 0.702
        plans:
          type: object
          additionalProperties:
            type: integer
            format: int64
            description: The calls by their kind of plan.
          description: The calls by their kind of plan.
          example:
            routed: 120
        rows:
          type: integer
          format: int64
          description: Returned or changed.
          example: 360
        since:
          type: string
          format: date-time
          description: When the counting began.
        tables:
          type: array
          description: The group's tables.
          example:
          - public.orders
          items:
            type: string
            description: The group's tables.
            example: "[\"public.orders\"]"
        totalMs:
          type: number
          format: double
          example: 84.2
        worker:
          type: string
          description: The key's owner now. Absent if the group is gone.
          example: worker-2
    Throttle:
      type: object
      properties:
        rowsPerSecond:
          type: integer
          format: int64
          description: Leave it out to lift the throttle.
          example: 50000
    Token:
      type: object
      properties:
        name:
          type: string
          description: "The role that it stands for, if it is neither the admin nor\
            \ the query token."
          example: app
        role:
          type: string
          enum:
          - admin
          - query
          - role
          example: admin
    Transaction:
      type: object
      properties:
        activity:
          type: string
          description: "Its session's state. Absent, like `sql`, if the token may\
            \ not see that session."
          example: idle in transaction
        application:
          type: string
          example: psql
        id:
          type: string
        job:
          type: string
          description: The job that it is a step of.
          example: "7"
        pid:
          type: integer
          format: int32
          description: Its session's process id. Absent unless it is a client's.
          example: 8388612
        role:
          type: string
          example: howdah_user
        servers:
          type: array
          description: "Where it is open, waiting or prepared."
          example:
          - worker-1
          items:
            type: string
            description: "Where it is open, waiting or prepared."
            example: "[\"worker-1\"]"
        sql:
          type: string
          description: The start of its current or last statement.
          example: UPDATE orders SET paid = true
        startedAt:
          type: string
          format: date-time
        state:
          type: string
          enum:
          - open
          - waiting
          - in-doubt
        waitingFor:
          type: array
          description: "The ids of the transactions whose locks it waits for, and\
            \ words for any other holder."
          items:
            type: string
            description: "The ids of the transactions whose locks it waits for, and\
              \ words for any other holder."
    Worker:
      type: object
      properties:
        address:
          type: string
          example: 127.0.0.1:9091
        bytes:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        name:
          type: string
          example: worker-1
        reachable:
          type: boolean
          description: Whether it and its PostgreSQL answer.
        rows:
          type: integer
          format: int64
          description: Estimated from a sample of live rows. Indexes are not counted.
            Absent if a table is locked or its server is down.
        shards:
          type: integer
          format: int32
          description: In all colocation groups.
          example: 512
        state:
          type: string
          enum:
          - joining
          - active
          - draining
          - drained
          example: active
  securitySchemes:
    token:
      description: The admin token or the query token. `howdah token` prints a local
        cluster's.
      scheme: bearer
      type: http
