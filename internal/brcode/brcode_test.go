package brcode

import (
	"testing"

	"github.com/remessa/remessa/internal/rig"
)

func TestBuild(t *testing.T) {
	// The central bank's own example.
	const example = "00020126580014br.gov.bcb.pix0136123e4567-e12b-12d1-a456-4266554400005204000053039865802BR5913Fulano de Tal6008BRASILIA62070503***63041D3D"
	rig.Equal(t, "static", Build("123e4567-e12b-12d1-a456-426655440000", "", "Fulano de Tal", 0), example)
	rig.Equal(t, "valid", Valid(example), true)
	rig.Equal(t, "valid with a digit changed", Valid(example[:40]+"0"+example[41:]), false)

	rig.Contains(t, Build("ana@example.com", "TX1", "Conceição Araújo de Albuquerque Lins", 105), "54041.05", "5925Conceicao Araujo de Albuq60", "62070503TX1")
	rig.Contains(t, Build("pix.example.com/qr/1", "TX1", "", 105), "010212", "2520pix.example.com/qr/1", "53039865802BR5901N", "0503***")
}
