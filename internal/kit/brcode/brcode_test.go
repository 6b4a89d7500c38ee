package brcode_test

import (
	"testing"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestBuild(t *testing.T) {
	// The central bank's own example.
	const example = "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-4266554400005204000053039865802BR5913Fulano de Tal6008BRASILIA62070503***63041D3D"
	rig.Equal(t, "static", brcode.Build("123e4567-e12b-12d1-a456-426655440000", "", "Fulano de Tal", 0), example)
	rig.Must(t, brcode.Verify(example))
	rig.Equal(t, "valid with a digit changed", brcode.Verify(example[:40]+"0"+example[41:]) == nil, false)

	rig.Contains(t, brcode.Build("ana@example.com", "TX1", "Conceição Araújo de Albuquerque Lins", 105), "54041.05", "5925Conceicao Araujo de Albuq60", "62070503TX1")
	rig.Contains(t, brcode.Build("pix.example.com/qr/1", "TX1", "", 105), "010212", "2520pix.example.com/qr/1", "53039865802BR5901N", "0503***")
}

func TestTarget(t *testing.T) {
	for _, target := range []string{"ana@example.com", "pix.example.com/qr/1"} {
		rig.Equal(t, "inside a code", brcode.Target(brcode.Build(target, "TX1", "Ana", 105)), target)
		rig.Equal(t, "by itself", brcode.Target(target), target)
	}
	const cutShort = "00020126990014br.gov.bcb.pix0136123e4567-e12b"
	rig.Equal(t, "a malformed code", brcode.Target(cutShort), cutShort)
}

func TestAmountAndTxID(t *testing.T) {
	for field, want := range map[string]int64{"54041.05": 105, "540210": 1000, "54031.5": 150, "54040.00": 0, "54041,05": 0, "": 0} {
		rig.Equal(t, field, brcode.AmountCents("000201"+field+"5802BR"), want)
	}
	rig.Equal(t, "txid", brcode.TxID(brcode.Build("ana@example.com", "TX1", "Ana", 0)), "TX1")
	rig.Equal(t, "no txid", brcode.TxID(brcode.Build("ana@example.com", "", "Ana", 0)), "")
}
