ALTER TABLE aeneas.inscription_image ADD from_folder boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN aeneas.inscription_image.from_folder IS
    'The file was named after the record, not linked from it; importing the record leaves it.';
