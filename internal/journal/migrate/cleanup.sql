-- Runs last. It drops what the scripts kept only for the steps in Go to read.
DROP TABLE IF EXISTS format1_payments;
DROP TABLE format2_details;

-- These are now rows of attempts, links and former_dates.
DROP INDEX payments_repeating;
ALTER TABLE payments DROP COLUMN original;
ALTER TABLE payments DROP COLUMN accepted;
ALTER TABLE payments DROP COLUMN replaced_by;
ALTER TABLE payments DROP COLUMN cancelled_as_repeat;
ALTER TABLE payments DROP COLUMN paid_attempt;
ALTER TABLE payments DROP COLUMN by_finding;
ALTER TABLE payments DROP COLUMN other_payouts;
ALTER TABLE payments DROP COLUMN former_dates;
