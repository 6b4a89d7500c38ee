package cli

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"math"
	"os"

	"github.com/remessa/remessa/cnab"
)

// An orderSpool keeps orders on disk. Writing remessas reads the orders once for each
// kind of lot, and a workbook is too slow to read that often.
type orderSpool struct{ file *os.File }

// spoolOrders stores orders in a folder, until the spool is closed.
func spoolOrders(dir string, orders iter.Seq2[*cnab.Order, error]) (*orderSpool, error) {
	file, err := os.CreateTemp(dir, ".orders-")
	if err != nil {
		return nil, err
	}
	s := &orderSpool{file}
	// Once unlinked, the file cannot be opened by others or left behind by a crash.
	if err = os.Remove(file.Name()); err == nil {
		err = s.fill(orders)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *orderSpool) fill(orders iter.Seq2[*cnab.Order, error]) error {
	out := bufio.NewWriter(s.file)
	encoder := gob.NewEncoder(out)
	for order, err := range orders {
		if err == nil {
			err = encoder.Encode(order)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// orders yields the stored orders, from the first each time.
func (s *orderSpool) orders(yield func(*cnab.Order, error) bool) {
	decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for {
		var order cnab.Order
		err := decoder.Decode(&order)
		if errors.Is(err, io.EOF) || !yield(&order, err) || err != nil {
			return
		}
	}
}

func (s *orderSpool) close() { _ = s.file.Close() }
