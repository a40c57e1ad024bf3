/** docs/trace-format.md explains every table. A change here needs a new version and a migration. */

/** "KScp". */
export const APPLICATION_ID = 0x4b536370;
export const SCHEMA_VERSION = 2;

/** Those that a migration makes anew, with their indexes. */
export const TABLES = {
  runs: `CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  backend TEXT NOT NULL,
  command TEXT NOT NULL,
  started_at TEXT NOT NULL,
  has_timestamps INTEGER NOT NULL,
  has_contents INTEGER NOT NULL,
  complete INTEGER NOT NULL DEFAULT 0,
  ending TEXT NOT NULL,
  counts TEXT NOT NULL,
  replay TEXT,
  api TEXT NOT NULL
);`,
  modules: `CREATE TABLE modules (
  id INTEGER PRIMARY KEY,
  code BLOB NOT NULL
);`,
  bindings: `CREATE TABLE bindings (
  binding_set INTEGER NOT NULL,
  group_index INTEGER NOT NULL,
  binding INTEGER NOT NULL,
  name TEXT,
  kind TEXT NOT NULL,
  access TEXT NOT NULL,
  kernel_access TEXT,
  resource INTEGER NOT NULL,
  texture_view INTEGER,
  offset INTEGER,
  size INTEGER,
  element INTEGER NOT NULL,
  PRIMARY KEY (binding_set, group_index, binding, element)
) WITHOUT ROWID;`,
  submits: `CREATE TABLE submits (
  run INTEGER NOT NULL,
  number INTEGER NOT NULL,
  device INTEGER NOT NULL,
  call INTEGER NOT NULL,
  time_ns INTEGER NOT NULL,
  duration_ns INTEGER NOT NULL,
  first_launch INTEGER,
  site INTEGER,
  queue INTEGER,
  PRIMARY KEY (run, number)
) WITHOUT ROWID;
CREATE INDEX submits_by_time ON submits (run, time_ns);`,
  checks: `CREATE TABLE checks (
  run INTEGER PRIMARY KEY,
  hash TEXT NOT NULL,
  report TEXT NOT NULL
);`,
};

export const SCHEMA = `
${TABLES.runs}
CREATE TABLE devices (
  run INTEGER NOT NULL,
  id INTEGER NOT NULL,
  adapter TEXT NOT NULL,
  features TEXT NOT NULL,
  limits TEXT NOT NULL,
  PRIMARY KEY (run, id)
);

CREATE TABLE sites (
  id INTEGER PRIMARY KEY,
  stack TEXT NOT NULL
);
CREATE TABLE objects (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  parent INTEGER NOT NULL,
  device INTEGER NOT NULL,
  label TEXT NOT NULL,
  descriptor TEXT NOT NULL,
  site INTEGER,
  error TEXT
);
CREATE INDEX objects_by_kind ON objects (kind);
${TABLES.modules}
CREATE TABLE kernels (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  module INTEGER NOT NULL,
  entry_point TEXT,
  overrides TEXT NOT NULL
);
${TABLES.bindings}

CREATE TABLE calls (
  run INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  time_ns INTEGER NOT NULL,
  duration_ns INTEGER,
  name TEXT NOT NULL,
  target INTEGER NOT NULL,
  result INTEGER,
  args TEXT,
  site INTEGER,
  error INTEGER,
  PRIMARY KEY (run, seq)
);
CREATE INDEX calls_by_time ON calls (run, time_ns);
CREATE INDEX frames_by_time ON calls (run, time_ns) WHERE name = 'frame';
CREATE TABLE errors (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL,
  type TEXT NOT NULL,
  message TEXT NOT NULL,
  call TEXT,
  time_ns INTEGER NOT NULL,
  site INTEGER,
  launch INTEGER
);
${TABLES.submits}

CREATE TABLE commands (
  run INTEGER NOT NULL,
  position INTEGER NOT NULL,
  kind TEXT NOT NULL,
  device INTEGER NOT NULL,
  submit INTEGER,
  call INTEGER NOT NULL,
  site INTEGER,
  status TEXT NOT NULL,
  reason TEXT,
  launch INTEGER,
  kernel INTEGER,
  binding_set INTEGER,
  start_ns INTEGER NOT NULL,
  duration_ns INTEGER,
  operation TEXT NOT NULL,
  PRIMARY KEY (run, position)
);
CREATE UNIQUE INDEX commands_by_launch ON commands (run, launch) WHERE launch IS NOT NULL;
CREATE INDEX commands_by_call ON commands (run, call) WHERE launch IS NOT NULL;
CREATE INDEX commands_by_time ON commands (run, start_ns);
CREATE TABLE barriers (
  run INTEGER NOT NULL,
  position INTEGER NOT NULL,
  waits_on INTEGER NOT NULL,
  hazard TEXT NOT NULL,
  resource INTEGER NOT NULL,
  offset INTEGER,
  size INTEGER
);
CREATE INDEX barriers_by_position ON barriers (run, position);

CREATE TABLE writes (
  run INTEGER NOT NULL,
  buffer INTEGER NOT NULL,
  position INTEGER NOT NULL,
  offset INTEGER NOT NULL,
  size INTEGER NOT NULL,
  kind TEXT NOT NULL,
  source INTEGER,
  source_offset INTEGER,
  PRIMARY KEY (run, buffer, position, offset, size)
) WITHOUT ROWID;
CREATE TABLE contents (
  run INTEGER NOT NULL,
  position INTEGER NOT NULL,
  resource INTEGER NOT NULL,
  offset INTEGER NOT NULL,
  size INTEGER NOT NULL,
  chunk INTEGER NOT NULL,
  PRIMARY KEY (run, position, resource, offset, size)
) WITHOUT ROWID;
CREATE TABLE chunks (
  id INTEGER PRIMARY KEY,
  hash BLOB NOT NULL UNIQUE,
  data BLOB NOT NULL
);

CREATE TABLE timeline (
  run INTEGER NOT NULL,
  lane TEXT NOT NULL,
  level INTEGER NOT NULL,
  cell INTEGER NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL,
  events INTEGER NOT NULL,
  label TEXT NOT NULL,
  rank INTEGER NOT NULL,
  launch INTEGER,
  PRIMARY KEY (run, lane, level, cell)
) WITHOUT ROWID;

CREATE TABLE seals (
  name TEXT PRIMARY KEY,
  rows INTEGER NOT NULL,
  hash TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE layouts (
  buffer TEXT PRIMARY KEY,
  layout TEXT NOT NULL
);
CREATE TABLE profiles (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  profile TEXT NOT NULL
);
${TABLES.checks}

CREATE VIEW launches AS
  SELECT run, launch, position, kernels.name AS kernel, status, reason, start_ns, duration_ns, submit, binding_set, site,
    operation ->> '$.grid[0]' AS grid_x, operation ->> '$.grid[1]' AS grid_y, operation ->> '$.grid[2]' AS grid_z
  FROM commands LEFT JOIN kernels ON kernels.id = commands.kernel
  WHERE launch IS NOT NULL;
`;
