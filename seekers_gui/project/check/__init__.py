"""Reading and judging the pages: labels, codes, rules and audits."""
