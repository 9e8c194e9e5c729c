-- Pieces arrive compressed.
ALTER TABLE scenery.piece ALTER COLUMN payload SET STORAGE EXTERNAL;
