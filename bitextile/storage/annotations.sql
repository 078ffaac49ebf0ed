-- Times are in UTC.

CREATE TABLE IF NOT EXISTS batches (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL CHECK (kind IN ('translate', 'review')),
  src_lang TEXT NOT NULL,
  tgt_lang TEXT NOT NULL,
  method TEXT NOT NULL,
  version TEXT,
  covered REAL,  -- The share of the text's n-grams that was covered before it.
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE IF NOT EXISTS items (
  id TEXT PRIMARY KEY,
  batch INTEGER NOT NULL REFERENCES batches,
  position INTEGER NOT NULL,
  src TEXT NOT NULL,
  tgt TEXT,  -- The translation to review.
  words INTEGER NOT NULL,
  why TEXT NOT NULL,
  gain REAL NOT NULL DEFAULT 0,  -- What it adds to `covered`.
  source TEXT NOT NULL,
  domain TEXT,
  licence TEXT,
  before TEXT,
  after TEXT,
  draft TEXT,
  similar TEXT NOT NULL DEFAULT '[]'  -- JSON: pairs from the corpus.
);
CREATE INDEX IF NOT EXISTS items_by_batch ON items (batch, position);

CREATE TABLE IF NOT EXISTS assignments (
  id INTEGER PRIMARY KEY,
  batch INTEGER NOT NULL REFERENCES batches,
  annotator TEXT NOT NULL,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE IF NOT EXISTS links (
  hash TEXT PRIMARY KEY,
  annotator TEXT NOT NULL,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE IF NOT EXISTS revocations (
  hash TEXT PRIMARY KEY REFERENCES links,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE IF NOT EXISTS events (
  id INTEGER PRIMARY KEY,
  request TEXT NOT NULL UNIQUE,  -- A request that is sent twice counts once.
  item TEXT NOT NULL REFERENCES items,
  annotator TEXT NOT NULL,
  action TEXT NOT NULL CHECK (action IN ('type', 'translate', 'good', 'bad', 'skip', 'flag')),
  text TEXT NOT NULL,
  note TEXT NOT NULL,
  shown TEXT,  -- The machine's draft that was shown.
  unchanged INTEGER NOT NULL,  -- Whether the text is that draft.
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX IF NOT EXISTS events_by_item ON events (item, id);

CREATE TABLE IF NOT EXISTS retractions (
  event INTEGER PRIMARY KEY REFERENCES events,
  time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE VIEW IF NOT EXISTS live_links AS
SELECT * FROM links WHERE hash NOT IN (SELECT hash FROM revocations);

CREATE VIEW IF NOT EXISTS live_events AS
SELECT * FROM events WHERE id NOT IN (SELECT event FROM retractions);

CREATE VIEW IF NOT EXISTS assigned AS
SELECT *, (SELECT annotator FROM assignments WHERE batch = batches.id ORDER BY id DESC) AS annotator
FROM batches;

-- Each item with the last decision on it, anything that was typed since, and its last flag's note.
-- Skipping or flagging an item that is done undoes nothing.
CREATE VIEW IF NOT EXISTS standing AS
SELECT items.*, kind, src_lang, tgt_lang, method, decided.id AS event, action, text, annotator, unchanged,
  (SELECT text FROM live_events
   WHERE item = items.id AND action = 'type' AND id > coalesce(decided.id, 0) ORDER BY id DESC) AS typed,
  (SELECT note FROM live_events
   WHERE item = items.id AND (action = 'flag' OR note != '') ORDER BY id DESC) AS note
FROM items
JOIN batches ON batches.id = batch
LEFT JOIN events AS decided ON decided.id = (
  SELECT id FROM live_events WHERE item = items.id AND action != 'type'
  ORDER BY action IN ('skip', 'flag'), id DESC
);
