-- The column `rule` is now called `cause`. This script's name puts it before those that read these tables.
INSERT INTO urls SELECT * FROM old.urls;
INSERT INTO url_tallies SELECT * FROM old.url_tallies;
