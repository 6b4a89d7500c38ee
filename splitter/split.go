package splitter

import (
	"fmt"
	"iter"
)

// A CustomerName says whose a batch is. It is empty for the institution that runs the daemon.
type CustomerName string

// Batch is what must be known of a batch before it can be split.
type Batch struct {
	Customer CustomerName
	ID       string
	Key      Key
	Total    int
	// Date is the day of acceptance, on which a payment with no date is made.
	Date Date
}

// Envelope returns the envelope of the batch's nth item, on its first attempt.
func (b *Batch) Envelope(sequence int) Envelope {
	return Envelope{
		Customer:  b.Customer,
		BatchID:   b.ID,
		Sequence:  sequence,
		Total:     b.Total,
		PaymentID: b.Key.PaymentID(sequence),
		Attempt:   1,
	}
}

// An Input is a payment's details as they were read, with the fault that refuses it, if any.
type Input struct {
	Details
	Line    int
	Refusal *Refusal
}

// Split numbers a batch's inputs from 1 and gives each its id. It pulls one
// input for each item, so the batch is never in memory. It ends with an error
// if the number of inputs is not exactly Total.
func Split(batch Batch, inputs iter.Seq2[Input, error]) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		sequence := 0
		for input, err := range inputs {
			if err != nil {
				yield(Item{}, err)
				return
			}
			sequence++
			if sequence > batch.Total {
				break
			}
			item := Item{Envelope: batch.Envelope(sequence), Details: input.Details, Line: input.Line}
			item.Refusal = input.Refusal
			if item.Payment.Date == "" && item.Refusal == nil && item.Instruction == nil {
				item.Payment.Date = batch.Date
			}
			if !yield(item, nil) {
				return
			}
		}
		if sequence != batch.Total {
			yield(Item{}, fmt.Errorf("batch %s no longer has the %d payments that were verified", batch.ID, batch.Total))
		}
	}
}
