package view

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// BankFile is a remessa that was made for an account's bank.
type BankFile struct {
	FileID      payment.FileID        `json:"fileId"`
	Account     account.Name          `json:"account"`
	Customer    splitter.CustomerName `json:"customer,omitzero"`
	Name        string                `json:"name"`
	NSA         int                   `json:"nsa"`
	State       payment.FileState     `json:"state"`
	Total       int                   `json:"total"`
	AmountCents int64                 `json:"amountCents"`
	CreatedAt   time.Time             `json:"createdAt"`
	FirstDate   splitter.Date         `json:"firstDate"`
	HandOvers   int                   `json:"handOvers"`
	TakenBy     string                `json:"takenBy,omitzero"`
	TakenByName string                `json:"takenByName,omitzero"`
	TakenAt     time.Time             `json:"takenAt,omitzero"`
	// Requested is the action that awaits an approver.
	Requested       payment.FileAction `json:"requested,omitzero"`
	RequestedBy     string             `json:"requestedBy,omitzero"`
	RequestedByName string             `json:"requestedByName,omitzero"`
	// SignedBy have signed that request, and are not yet enough.
	SignedBy      []string `json:"signedBy,omitempty"`
	SignedByNames []string `json:"signedByNames,omitempty"`
	// Version lets an action say what state it was decided on.
	Version etag.Tag `json:"version"`
	History []Event  `json:"history,omitempty"`
}

// OfBankFile describes a file.
func OfBankFile(f *payment.BankFile, nameOf NameOf) BankFile {
	return BankFile{
		FileID: f.ID, Account: f.Account, Customer: f.Customer, Name: f.Name, NSA: f.NSA, State: f.State,
		Total: f.Total, AmountCents: f.AmountCents, CreatedAt: local(f.CreatedAt), FirstDate: f.FirstDate,
		HandOvers: f.HandOvers, TakenBy: f.TakenBy, TakenAt: local(f.TakenAt), Requested: f.Requested, RequestedBy: f.RequestedBy,
		TakenByName: nameOf(f.TakenBy), RequestedByName: nameOf(f.RequestedBy), SignedBy: f.SignedBy, SignedByNames: nameOf.Each(f.SignedBy), Version: f.ETag(),
	}
}

// OfBankFiles describes several.
func OfBankFiles(files []*payment.BankFile, nameOf NameOf) []BankFile {
	list := make([]BankFile, len(files))
	for i, f := range files {
		list[i] = OfBankFile(f, nameOf)
	}
	return list
}

// BankOrder is a payment's current attempt, as its bank knows it.
type BankOrder struct {
	FileID    payment.FileID `json:"fileId"`
	SeuNumero string         `json:"seuNumero"`
	// Date is the day on which the file asks the bank to pay.
	Date           splitter.Date   `json:"date"`
	NossoNumero    string          `json:"nossoNumero,omitzero"`
	Codes          []splitter.Code `json:"codes"`
	Authentication string          `json:"authentication,omitzero"`
}

// OfBankOrder returns nil for a payment that is in no file.
func OfBankOrder(e *payment.Entry, sandbox bool) *BankOrder {
	if !e.InFile() {
		return nil
	}
	o := &e.BankOrder
	v := &BankOrder{FileID: o.File, SeuNumero: e.SeuNumero(sandbox), Date: o.Date, NossoNumero: o.NossoNumero, Authentication: o.Authentication}
	for codes := o.Codes; len(codes) >= 2; codes = codes[2:] {
		v.Codes = append(v.Codes, splitter.Code(codes[:2]))
	}
	return v
}
