-- A browser that started but rendered nothing once counted as working, so the pages that it left empty did not wait
-- for another. Now every page that needs JavaScript waits for the next crawl that has a browser.
UPDATE state SET value = '0' WHERE name = 'without_browser_since';
