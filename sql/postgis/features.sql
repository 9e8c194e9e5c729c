CREATE OR REPLACE VIEW scenery.features AS
SELECT layer, key, feature.name, material, rank, width_m, height_m, off_ground, source.name AS source, geom
FROM (
    {every_layer}
) AS feature
JOIN scenery.source ON source.id = feature.source_id
WHERE NOT duplicate;

COMMENT ON VIEW scenery.features IS
    'Every vector feature as a build sees it: once, even if several extracts hold it.';

CREATE OR REPLACE FUNCTION scenery.quad_box(quad text) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    parts text[] := regexp_match(lower(quad), '^([ew])([01][0-9]0)([ns])([0-9]0)$');
    west integer := parts[2]::integer * CASE parts[1] WHEN 'w' THEN -1 ELSE 1 END;
    south integer := parts[4]::integer * CASE parts[3] WHEN 's' THEN -1 ELSE 1 END;
BEGIN
    IF parts IS NULL OR west NOT BETWEEN -180 AND 170 OR south > 80 THEN
        RAISE EXCEPTION '% is not a quad name such as w160n20', quote_literal(quad);
    END IF;
    RETURN ST_MakeEnvelope(west, south, west + 10, south + 10, 4326);
END
$$;

COMMENT ON FUNCTION scenery.quad_box IS 'The outline of a 10-degree quad, such as w160n20.';

CREATE OR REPLACE FUNCTION scenery.quad_features(quad text) RETURNS SETOF scenery.features
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM scenery.features WHERE ST_Intersects(geom, scenery.quad_box(quad))
$$;

COMMENT ON FUNCTION scenery.quad_features IS 'The features that lie in or touch a quad, uncut.';
