-- Format 2 stored a quick, rough text of every page, and made the main text later if it was needed. One text is kept.
-- This script's name puts it before those that read this table.
INSERT INTO texts (id, capture_id, is_rough, text, comments)
SELECT id, capture_id, main_text IS NULL, coalesce(main_text, fast), comments FROM old.texts;
