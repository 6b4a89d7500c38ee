package migrate

import (
	"crypto/sha256"
	"errors"
	"io"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// hashEarlierSheets records the SHA-256 of each spreadsheet that format 2 stored. A file that is purged or damaged gets none.
func (m *Migration) hashEarlierSheets() error {
	batches, err := m.Journal.Batches(`WHERE format IN (?, ?) AND NOT purged`, string(payment.CSV), string(payment.XLSX))
	if err != nil {
		return err
	}
	for _, b := range batches {
		hash := sha256.New()
		_, err := io.Copy(hash, blobs.Open(m.Ctx, m, b.Source))
		if err == nil {
			err = m.Exec(`INSERT INTO earlier_sheets VALUES (?, ?)`, hash.Sum(nil), b.First)
		}
		if err != nil && !errors.Is(err, payment.ErrDamaged) {
			return err
		}
	}
	return nil
}

// addChunkChecksums gives a checksum to the stored files of formats 1 and 2.
func (m *Migration) addChunkChecksums() error {
	const chunksPerStep = 32
	type chunk struct {
		blob     payment.BlobID
		position int
		data     []byte
	}
	for last := new(chunk); ; {
		chunks, err := sqldb.All(m.Ctx, m, func(c *chunk) []any { return []any{&c.blob, &c.position, &c.data} },
			`SELECT blob, position, data FROM chunks WHERE (blob, position) > (?, ?) ORDER BY blob, position LIMIT ?`,
			string(last.blob), last.position, chunksPerStep)
		if err != nil || len(chunks) == 0 {
			return err
		}
		var sums sqldb.RowSet
		for _, last = range chunks {
			sums.Add(string(last.blob), int64(last.position), blobs.Checksum(last.blob, last.position, last.data))
		}
		if err := m.ExecRows(`UPDATE chunks SET checksum = column3 FROM ROWS WHERE blob = column1 AND position = column2`, sums); err != nil {
			return err
		}
	}
}

// AlertNodes makes the nodes that still run on a journal of any format notice that it was marked as restored.
func AlertNodes(t *sqldb.Tx, format int) error {
	if format == 1 {
		return nil // Its nodes read the controls in every transaction.
	}
	if err := t.Exec(`UPDATE journal SET controls_version = controls_version + 1`); err != nil || format == 2 {
		return err
	}
	return t.Exec(`DELETE FROM stamps`) // A node that finds its stamp gone opens the journal again.
}

// NameRail records where the payments went that an older format sent, and that may yet be asked
// about. Those formats did not record it, so it is taken to be the first rail that opens the journal.
func NameRail(t *sqldb.Tx, rail payment.RailName) error {
	if rail == "" {
		return nil
	}
	// Each condition repeats that of a partial index, so that SQLite uses the index.
	for _, mayBeAsked := range []string{`state = 'pending' AND sent_at > 0`, `state IN ('held', 'refused') AND state <> 'pending' AND state <> 'settled' AND sent_at > 0`} {
		if err := t.Exec(`UPDATE payments SET sent_to = ? WHERE sent_to = '' AND `+mayBeAsked, string(rail)); err != nil {
			return err
		}
	}
	return nil
}
