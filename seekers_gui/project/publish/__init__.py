"""Making what leaves the computer: snapshots, exports, datasheets and packs."""
