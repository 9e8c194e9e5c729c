-- The standard requires these six triggers of every indexed table (annex F.3). A blank line follows each.
CREATE TRIGGER rtree_{table}_geom_insert AFTER INSERT ON {table}
WHEN NEW.geom NOT NULL AND NOT ST_IsEmpty(NEW.geom) BEGIN
    INSERT OR REPLACE INTO rtree_{table}_geom
    VALUES (NEW.fid, ST_MinX(NEW.geom), ST_MaxX(NEW.geom), ST_MinY(NEW.geom), ST_MaxY(NEW.geom));
END;

CREATE TRIGGER rtree_{table}_geom_update1 AFTER UPDATE OF geom ON {table}
WHEN OLD.fid = NEW.fid AND NEW.geom NOT NULL AND NOT ST_IsEmpty(NEW.geom) BEGIN
    INSERT OR REPLACE INTO rtree_{table}_geom
    VALUES (NEW.fid, ST_MinX(NEW.geom), ST_MaxX(NEW.geom), ST_MinY(NEW.geom), ST_MaxY(NEW.geom));
END;

CREATE TRIGGER rtree_{table}_geom_update2 AFTER UPDATE OF geom ON {table}
WHEN OLD.fid = NEW.fid AND (NEW.geom IS NULL OR ST_IsEmpty(NEW.geom)) BEGIN
    DELETE FROM rtree_{table}_geom WHERE id = OLD.fid;
END;

CREATE TRIGGER rtree_{table}_geom_update3 AFTER UPDATE ON {table}
WHEN OLD.fid != NEW.fid AND NEW.geom NOT NULL AND NOT ST_IsEmpty(NEW.geom) BEGIN
    DELETE FROM rtree_{table}_geom WHERE id = OLD.fid;
    INSERT OR REPLACE INTO rtree_{table}_geom
    VALUES (NEW.fid, ST_MinX(NEW.geom), ST_MaxX(NEW.geom), ST_MinY(NEW.geom), ST_MaxY(NEW.geom));
END;

CREATE TRIGGER rtree_{table}_geom_update4 AFTER UPDATE ON {table}
WHEN OLD.fid != NEW.fid AND (NEW.geom IS NULL OR ST_IsEmpty(NEW.geom)) BEGIN
    DELETE FROM rtree_{table}_geom WHERE id IN (OLD.fid, NEW.fid);
END;

CREATE TRIGGER rtree_{table}_geom_delete AFTER DELETE ON {table}
WHEN OLD.geom NOT NULL BEGIN
    DELETE FROM rtree_{table}_geom WHERE id = OLD.fid;
END;

-- An edit made in another program would go unnoticed by the next build, and be lost at the next ingest.
CREATE TRIGGER {table}_no_insert BEFORE INSERT ON {table} BEGIN
    SELECT RAISE(ABORT, 'A scenery store is changed only by scenery-build ingest');
END;

CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} BEGIN
    SELECT RAISE(ABORT, 'A scenery store is changed only by scenery-build ingest');
END;

CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} BEGIN
    SELECT RAISE(ABORT, 'A scenery store is changed only by scenery-build ingest');
END;
