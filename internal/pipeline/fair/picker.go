// Package fair shares the workers equally among the customers that have payments waiting.
//
// A [Queue] decides whose payment is next. It can choose only among the messages that a node has
// received, which are the first of each lane. So a [Picker] keeps each batch out of the lanes
// where it would wait behind a much larger one, or would itself hide much smaller ones.
package fair

import (
	"context"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Journal is the journal, as a [Picker] uses it.
type Journal interface {
	Backlogs(ctx context.Context) ([]*payment.Backlog, error)
}

// A Picker picks lanes for one round of publishing.
type Picker struct {
	depth   broker.Depth
	pending map[group]int
}

// A group is one customer's batches of about one size.
type group struct {
	customer splitter.CustomerName
	// upTo is the lowest limit of a lane that each of the batches fits in.
	upTo int
}

func groupOf(customer splitter.CustomerName, total int) group {
	for _, l := range broker.Lanes {
		if total <= l.Limit() {
			return group{customer, l.Limit()}
		}
	}
	panic("fair: the last lane has a limit")
}

// NewPicker reads what is waiting now.
func NewPicker(ctx context.Context, j Journal, q splitter.Queue) (*Picker, error) {
	depth, err := q.Depth(ctx)
	if err != nil {
		return nil, err
	}
	backlogs, err := j.Backlogs(ctx)
	if err != nil {
		return nil, err
	}
	p := &Picker{depth: depth, pending: map[group]int{}}
	for _, b := range backlogs {
		p.pending[groupOf(b.Customer, b.BatchTotal)] += b.Pending
	}
	return p, nil
}

// Pick returns the lane for n payments of a batch. The customer's other batches of about that size
// count against the lane's limit too, so that many small batches get no further than one large one.
// Its larger batches do not count, so that it can pass its own payroll.
func (p *Picker) Pick(b *splitter.Batch, n int) broker.Lane {
	g := groupOf(b.Customer, b.Total)
	p.pending[g] += n
	return p.depth.LaneFor(max(b.Total, p.pending[g]))
}
