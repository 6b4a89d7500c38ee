-- Runs last. It drops what the scripts kept only for the steps in Go to read.
DROP TABLE IF EXISTS format1_payments;
DROP TABLE format2_details;
