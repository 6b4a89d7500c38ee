// This program sends one PIX through a client that is generated into ./remessa; see "A generated
// client" in docs/integrator/api.md. Its arguments are the URL and a token of a sandbox daemon.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"example.com/erp/remessa"
)

func main() {
	client, err := remessa.NewClientWithResponses(os.Args[1], remessa.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+os.Args[2])
		return nil
	}))
	if err != nil {
		log.Fatal(err)
	}
	pix := remessa.Order{Method: "pix", AmountCents: 150000, Payee: &remessa.Payee{PixKey: new("ana@example.com")}}
	sent, err := client.SubmitWithResponse(context.Background(), nil, remessa.Submission{BatchId: "generated", Payments: []remessa.Order{pix}})
	if err != nil || sent.JSON202 == nil {
		log.Fatal(sent, err)
	}
	batch, err := client.GetBatchWithResponse(context.Background(), sent.JSON202.BatchId, nil)
	if err != nil || batch.JSON200 == nil {
		log.Fatal(batch, err)
	}
	fmt.Println(batch.JSON200.BatchId, batch.JSON200.Total, batch.JSON200.AmountCents)
}
