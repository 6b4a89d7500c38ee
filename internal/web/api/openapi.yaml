openapi: 3.0.3
info:
  title: remessa
  version: "1"
  description: >-
    Batches of PIX, TED and boleto payments, each settled alone. Money is in cents, and days are
    São Paulo's. A token with the role operate may do everything but approve, and one with
    the role approve may read too. Later versions may add members.
security:
  - token: []

paths:
  /remittances:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    post:
      operationId: submit
      summary: Submit a batch
      description: >-
        Answers once every item is confirmed, or after 5 s, and never waits for settlement. The same
        batch again is a replay. 409: the id is taken by other content. 413: over 256 MiB. 422: the
        batch is rejected, and nothing is stored. Role: submit.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/date"
        - $ref: "#/components/parameters/paidFrom"
        - $ref: "#/components/parameters/payroll"
        - $ref: "#/components/parameters/payColumn"
        - $ref: "#/components/parameters/leaveOut"
        - $ref: "#/components/parameters/ignoreColumn"
        - { name: dryRun, in: query, description: "If true, this is `POST /remittances/preview`.", schema: { type: boolean } }
        - { name: version, in: query, description: "That of a preview. 409 if the file would no longer do what it showed.", schema: { type: string } }
      requestBody: &batchFile
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Submission" } }
          application/octet-stream: { schema: { type: string, format: binary, description: "A CNAB 240 remessa, or a spreadsheet." } }
      responses:
        "200": &preview
          description: What would happen. Nothing is stored.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Preview" } }
        "202":
          description: The batch is stored, or was already.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Receipt" } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listBatches
      summary: List batches, newest first
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/before"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BatchList" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/preview:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    post:
      operationId: preview
      summary: Say what would become of a batch
      description: >-
        Runs the rules of acceptance against the journal as it is now. A batch that would be turned
        away gets the same problem as when it is submitted. It cannot tell what the rail will say, and the
        rules run again when the batch is split. A file with more than 50,000 instructions gets no preview.
        Prefer this route to dryRun, which a release that has no preview would ignore. Role: submit.
      parameters:
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/date"
        - $ref: "#/components/parameters/paidFrom"
        - $ref: "#/components/parameters/payroll"
        - $ref: "#/components/parameters/payColumn"
        - $ref: "#/components/parameters/leaveOut"
        - $ref: "#/components/parameters/ignoreColumn"
      requestBody: *batchFile
      responses:
        "200": *preview
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getBatch
      summary: Show a batch
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
      responses:
        "200":
          description: The batch.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Batch" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/payments:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: listPayments
      summary: List a batch's payments
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/unpaid"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/hold"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/before"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PaymentList" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/payments.csv:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getBatchCSV
      summary: Download a batch's payments
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/state"
      responses:
        "200":
          description: CSV in UTF-8.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/receipts:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getReceipts
      summary: Download the receipts of a batch's settled payments
      description: >-
        409 if none is settled or one zip cannot hold them, and 410 after retention.
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/lang"
        - name: range
          in: query
          description: >-
            The first and the last payment, by their number in the batch. It is needed, and may span
            at most 10,000, when more than 10,000 are settled or pending.
          schema: { type: string, pattern: "^[0-9]+-[0-9]+$", example: 1-10000 }
      responses:
        "200":
          description: A zip with a PDF for each.
          content:
            application/zip: {}
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/unpaid.xlsx:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getUnpaid
      summary: Download the unpaid payments, as a spreadsheet to mend and upload again
      description: >-
        One that another batch may pay, or that a spreadsheet cannot express, is only a remark in it.
        409 past 100,000. Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/lang"
      responses:
        "200":
          description: The workbook.
          content:
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/original:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getOriginal
      summary: Download what was submitted
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
      responses:
        "200":
          description: The bytes as they came.
          content:
            application/octet-stream: {}
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/retorno:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getRetorno
      summary: Download a retorno
      description: >-
        404 until the first is written, and for a JSON batch or a spreadsheet. Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/number"
        - $ref: "#/components/parameters/interim"
      responses:
        "200":
          description: CNAB 240 in Windows-1252.
          content:
            text/plain: {}
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/report:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: getReport
      summary: Download a report
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/number"
      responses:
        "200":
          description: The report, as in the outbox.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Report" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/resubmit:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: resubmit
      summary: Make a new batch of this one's file
      description: >-
        To go back to this version, or to pay a cancelled batch after all. Resubmitting one batch twice is
        a replay; to go back once more, resubmit the batch that the first time made. The file keeps the date and answers
        that it came with. 409 if it could pay again what has been paid, or after retention. Role: submit.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                dryRun: { type: boolean, description: Respond with a preview. }
                version: { type: string, description: "That of the preview. 409 if the file would no longer do what it showed." }
      responses:
        "200": *preview
        "202":
          description: The new batch is stored, or was already.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Receipt" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/cancel:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: cancelBatch
      summary: Cancel what has not been sent
      description: >-
        Role: operate, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/release:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: releaseBatch
      summary: Release what is held, or approve the batch
      description: >-
        For a batch that needed approval, a release that names no other hold is its approval.
        Role: approve for that, and operate for any other release.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/approve:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: approveBatch
      summary: Sign a batch that awaits approval
      description: >-
        Adds one signature, and the last one that is needed lifts the approval hold, and no other. With dryRun, goesOut says
        what would go out. It is a 409 if the caller has signed already, or if nothing awaits approval. Role: approve.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What goes out, and what stays held.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/decline:
    post:
      operationId: declineBatch
      summary: Cancel what awaits approval in a batch
      description: >-
        The submitter sees the reason, on the batch and on each payment. It is a 409 if nothing awaits approval. Role: approve.
      parameters:
        - $ref: "#/components/parameters/batchId"
        - $ref: "#/components/parameters/ofCustomer"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was cancelled.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/replace:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: replaceBatch
      summary: Pay a new version of a batch in place of the earlier one
      description: >-
        Also cancels the unsent payments that the new version leaves out; dryRun lists them. It keeps those that
        another standing batch orders, and all of them if more is left out than is kept. A line that matches nothing stays
        held if it may correct a payment that is kept or was sent. If either version needs approval, so does each
        mended or added line. A mended line takes on the earlier payment's block or pause. From then on
        each unchanged line shows, and acts on, the payment in its standsFor. 409 if
        nothing can be replaced. Role: operate, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/retry:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: retryBatch
      summary: Retry what the rail refused, and copies that were left unpaid
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/recheck:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: recheckBatch
      summary: Ask the rail now about what has no outcome
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/acknowledge:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: acknowledgeBatch
      summary: Record that what needed attention has been dealt with
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/seen:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: markBatchSeen
      summary: Mark the batch's refusals and returns so far as seen
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/pause:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: pauseBatch
      summary: Hold what has not been sent
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /remittances/{batchId}/resume:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    post:
      operationId: resumeBatch
      summary: Undo a pause of the batch
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/batchId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: What was changed, and what could not be.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Result" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: findPayments
      summary: Search payments, or list those of every batch in a state
      description: >-
        Give q, attention, unpaid, hold, or a state other than pending and settled. A search takes no filter. Role: read.
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/attention"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/unpaid"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/hold"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/before"
      responses:
        "200":
          description: Newest first.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PaymentList" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}:
    get:
      operationId: getPayment
      summary: Show a payment with its history
      description: >-
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      responses:
        "200":
          description: The payment.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/receipt:
    get:
      operationId: getReceipt
      summary: Download a settled payment's receipt
      description: >-
        409 in any other state, and 410 after retention. It is written on request, in the name of REMESSA_INSTITUTION_NAME.
        It has the bank's authentication or a PIX's end-to-end id if that is known, and no fee, discount, fine or interest
        of a boleto. A payee's CPF is masked. Texts are cut at 400 characters, and the receipt says so.
        Role: read, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/paymentId"
        - $ref: "#/components/parameters/lang"
      responses:
        "200":
          description: The institution's statement that it was paid.
          content:
            application/pdf: {}
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/cancel:
    post:
      operationId: cancelPayment
      summary: Cancel a payment that has not been sent
      description: >-
        409 if its state does not allow it. Role: operate, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/release:
    post:
      operationId: releasePayment
      summary: Release a held payment that was never sent
      description: >-
        409 if its state does not allow it. Role: operate.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/replace:
    post:
      operationId: replacePayment
      summary: Cancel the payment that a held one repeats, and let this one go
      description: >-
        409 once that one, or any that it repeats in turn, has been sent. Role: operate, or submit for one's own batches.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/retry:
    post:
      operationId: retryPayment
      summary: Retry a payment that the rail refused, or a copy that was left unpaid
      description: >-
        409 if its state does not allow it. Role: operate.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/resolve:
    post:
      operationId: resolvePayment
      summary: Record whether a sent payment was paid
      description: >-
        409 if its state does not allow it. Role: operate.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/returned:
    post:
      operationId: returnPayment
      summary: Record that a settled PIX, TED or transfer came back
      description: >-
        Saying it again changes nothing. For a payment that was paid more than once, railId or attempt
        says which payout. 409 for any other state or method. Role: operate or returns, of the institution.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is. The role returns is told only its state.
          content:
            application/json: { schema: { anyOf: [{ $ref: "#/components/schemas/Payment" }, { $ref: "#/components/schemas/PaymentState" }] } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/recheck:
    post:
      operationId: recheckPayment
      summary: Ask the rail now about a sent payment
      description: >-
        409 if its state does not allow it. Role: operate.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/acknowledge:
    post:
      operationId: acknowledgePayment
      summary: Record that a payment which needed attention has been dealt with
      description: >-
        Role: operate.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /payments/{paymentId}/paid-by:
    post:
      operationId: confirmPaidBy
      summary: Record that a settled payment made an unpaid one good
      description: >-
        It confirms the guess in orderedAgain, or takes another payment's id as paidBy. No confirmation is needed for a
        row of the unpaid download, a replacement, a copy, or the same payee, amount and unique reference within 5 days.
        The same payee and amount within 25 days, or the same payee within 5, is only a guess. A payment makes good at
        most one other, and only while it is settled. Role: operate.
      parameters:
        - $ref: "#/components/parameters/paymentId"
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The payment as it now is.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Payment" } }
        default: { $ref: "#/components/responses/Problem" }
  /accounts/{name}/close:
    post:
      operationId: closeAccount
      summary: Put every payment of an account that is not held, dated up to a day, into files.
      description: >-
        Role: operate. While sending, the customer or the account is paused, no file is made or handed over. On the channel
        folder, a worker makes files by itself, after waiting up to a minute for the rest of a batch.
      parameters:
        - { name: name, in: path, required: true, schema: { type: string } }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The files that were made, which are none if no payment was ready.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFileList" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files:
    get:
      operationId: listBankFiles
      summary: List the files that were made for banks, newest first.
      parameters:
        - { name: account, in: query, schema: { type: string } }
        - { name: after, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer } }
      responses:
        "200":
          description: A page of files.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFileList" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}:
    get:
      operationId: getBankFile
      summary: Show a bank file.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      responses:
        "200":
          description: The file, with its history.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFile" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}/download:
    post:
      operationId: downloadBankFile
      summary: Take a file to the bank. A second time it is a 409 that says who took it and when, unless again is true.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The remessa.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}/void:
    post:
      operationId: voidBankFile
      summary: End a file that never left, and make its payments unsent.
      description: >-
        Its NSA is used again, unless a later file was made. Role: operate.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The file, with its history.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFile" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}/again:
    post:
      operationId: handBankFileOverAgain
      summary: Let the same bytes go again. It needs approval if any of its batches did.
      description: >-
        It is refused once a retorno has a record of the file, and while the file is still in the out folder. Under a daily
        limit, every file needs approval. Role: operate.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The file, with its history.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFile" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}/not-received:
    post:
      operationId: findBankFileNotReceived
      summary: Record that the bank never got a file, which refuses its payments. It needs approval if any of its batches did.
      description: >-
        It is refused in the same cases as again. Role: operate.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The file, with its history.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFile" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}/approve-again:
    post:
      operationId: approveBankFileAgain
      summary: Carry out another person's request to let the same bytes go again. It is a 409 if the request is any other.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The file, with its history.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFile" } }
        default: { $ref: "#/components/responses/Problem" }
  /bank-files/{fileId}/approve-not-received:
    post:
      operationId: approveBankFileNotReceived
      summary: Carry out another person's request to record that the bank never got a file. It is a 409 if the request is any other.
      parameters:
        - { $ref: "#/components/parameters/fileId" }
      requestBody: { $ref: "#/components/requestBodies/BankFileInput" }
      responses:
        "200":
          description: The file, with its history.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankFile" } }
        default: { $ref: "#/components/responses/Problem" }
  /pause:
    post:
      operationId: pause
      summary: Pause all sending
      description: >-
        Role: operate.
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The state of things.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Overview" } }
        default: { $ref: "#/components/responses/Problem" }
  /resume:
    post:
      operationId: resume
      summary: Resume all sending
      description: >-
        Role: operate.
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The state of things.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Overview" } }
        default: { $ref: "#/components/responses/Problem" }
  /sandbox/clock:
    get:
      operationId: getClock
      summary: Show the sandbox's time
      description: >-
        A journal for real money has no such route. Role: any.
      responses:
        "200":
          description: The time.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Clock" } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: moveClock
      summary: Move the sandbox's clock forward
      description: >-
        It passes through each due time in order, and responds once what fell due has been sent. Going back is a 409.
        A journal for real money has no such route. Role: the institution's operate.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Clock" } }
      responses:
        "200":
          description: The new time.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Clock" } }
        default: { $ref: "#/components/responses/Problem" }
  /status:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: getStatus
      summary: Show what needs a person
      description: >-
        Role: read.
      responses:
        "200":
          description: The state of things.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Overview" } }
        default: { $ref: "#/components/responses/Problem" }
  /breakdown:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: getBreakdown
      summary: Count every batch's payments that are neither pending nor settled, by kind and reason
      description: >-
        Role: read.
      responses:
        "200":
          description: The counts.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Breakdown" } }
        default: { $ref: "#/components/responses/Problem" }
  /events:
    get:
      operationId: listEvents
      summary: List webhook events, oldest first
      description: >-
        An event's cursor, given as after, asks for those that came later. Role: read.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
      responses:
        "200":
          description: A page of events.
          content:
            application/json: { schema: { $ref: "#/components/schemas/WebhookEventList" } }
        default: { $ref: "#/components/responses/Problem" }
  /events/retry:
    post:
      operationId: retryEvents
      summary: Try every waiting webhook event now
      description: >-
        It also starts an endpoint that responded with 410. Role: operate.
      responses:
        "204": { description: They are due now. }
        default: { $ref: "#/components/responses/Problem" }
  /reconciliation:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: reconcile
      summary: Compare the journal with the rail
      description: >-
        Role: read.
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: The differences.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Reconciliation" } }
        default: { $ref: "#/components/responses/Problem" }
  /export/payments.csv:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: exportPayments
      summary: Download the payments dated or settled in a range of days
      description: >-
        For a spreadsheet that is set to Brazil, the console has /console/export/payments.csv, /console/export/actions.csv and
        /console/batches/{batchId}/payments.csv, in the reader's language, with semicolons, 4200,05 and 05/01/2027.
        Role: read.
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/state"
      responses:
        "200":
          description: CSV in UTF-8.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /payees/export:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    post:
      operationId: exportPayee
      summary: Download every payment that has one payee's data
      description: >-
        It changes nothing. The payee is in the body, since proxies log addresses. Role: read.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/PayeeRequest" } }
      responses:
        "200":
          description: CSV in UTF-8, with the columns of /export/payments.csv.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /payees/erase:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    post:
      operationId: erasePayee
      summary: Erase one payee's payments that are past the retention period
      description: >-
        It cannot be undone, and removes every file that holds one of them. Rejected files and dead letters are not searched.
        Role: the institution's operate.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/PayeeRequest" } }
      responses:
        "200":
          description: What was erased, and what is kept.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Erasure" } }
        default: { $ref: "#/components/responses/Problem" }
  /export/actions.csv:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: exportActions
      summary: Download who did what in a range of days
      description: >-
        Role: read.
        The columns are at, actor, action, batchId, paymentId, reason, customer, payer, actorName, subject and changes, which is
        JSON with each setting's old and new value. A customer gets only its own lines, and a caller with a limit only those
        about batches. Failed sign-ins are capped, and the next entry says how many were left out.
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: CSV in UTF-8.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /accounts:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
      - $ref: "#/components/parameters/payer"
    get:
      operationId: listAccounts
      summary: List the bank accounts that pay by file
      description: >-
        A customer's token sees its own. Role: any.
      responses:
        "200":
          description: The accounts.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankAccountList" } }
        default: { $ref: "#/components/responses/Problem" }
  /accounts/{name}:
    parameters:
      - $ref: "#/components/parameters/bankAccountName"
    get:
      operationId: getAccount
      summary: Show a bank account
      description: >-
        Role: any.
      responses:
        "200":
          description: The account.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankAccount" } }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: saveAccount
      summary: Add a bank account, or replace its settings
      description: >-
        409: the change would reuse an NSA, or move batches to another account. Role: operate, of the institution.
        An NSA is reused if it is at or below that of a file which the bank has or will get. A file that was voided, never
        arrived or was refused whole does not count, since some banks allow no gap. It is also a 409 to repeat another account's
        number and agreement, or its number under another payer, whose approval policy may differ. An account allows its payer
        without REMESSA_PAYERS. A batch that was accepted before its payer had an account stays with the rail.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/BankAccount" } }
      responses:
        "200":
          description: The account.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankAccount" } }
        "201":
          description: It was added.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankAccount" } }
        default: { $ref: "#/components/responses/Problem" }
  /accounts/{name}/pause:
    parameters:
      - $ref: "#/components/parameters/bankAccountName"
    post:
      operationId: pauseAccount
      summary: Stop making and handing over an account's files
      description: >-
        Its retornos are still read. Role: operate, of the institution.
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The account.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankAccount" } }
        default: { $ref: "#/components/responses/Problem" }
  /accounts/{name}/resume:
    parameters:
      - $ref: "#/components/parameters/bankAccountName"
    post:
      operationId: resumeAccount
      summary: Let a paused account's files go again
      description: >-
        Role: operate, of the institution.
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The account.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BankAccount" } }
        default: { $ref: "#/components/responses/Problem" }
  /customers:
    get:
      operationId: listCustomers
      summary: List the customers
      description: >-
        Role: operate, of the institution.
      responses:
        "200":
          description: Every customer.
          content:
            application/json: { schema: { $ref: "#/components/schemas/CustomerList" } }
        default: { $ref: "#/components/responses/Problem" }
  /policy:
    get:
      operationId: getPolicy
      summary: Show the institution's approval policy
      description: >-
        Role: operate, of the institution.
      responses:
        "200":
          description: The policy.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Policy" } }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: savePolicy
      summary: Replace the institution's approval policy
      description: >-
        A member that is left out is turned off. Role: operate, of the institution.
        A batch needs the signatures that the policy asked for when it was accepted, or asks for now, whichever is more. A batch
        that names no payer counts towards every payer's daily limit. If a delay, a retry or a new date would pass that
        limit, that one payment is held. If the daemon's own settings ask for more approvers than exist, batches are held, and
        /health says so under approval but stays 200.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/ApprovalPolicy" } }
      responses:
        "200":
          description: It was changed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Policy" } }
        "202":
          description: It is looser, so nothing changes until its pendingChange is signed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Policy" } }
        default: { $ref: "#/components/responses/Problem" }
  /changes:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: listChanges
      summary: List the changes that wait for signatures
      description: >-
        Role: read.
      responses:
        "200":
          description: The changes, oldest first.
          content:
            application/json: { schema: { $ref: "#/components/schemas/ChangeList" } }
        default: { $ref: "#/components/responses/Problem" }
  /changes/{changeId}:
    parameters:
      - { name: changeId, in: path, required: true, schema: { type: string } }
    get:
      operationId: getChange
      summary: Show a change, in any state
      description: >-
        Role: read.
      responses:
        "200":
          description: The change, as it is now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PendingChange" } }
        default: { $ref: "#/components/responses/Problem" }
  /changes/{changeId}/approve:
    parameters:
      - { name: changeId, in: path, required: true, schema: { type: string } }
    post:
      operationId: signChange
      summary: Add a signature to a change
      description: >-
        The last one makes the change. 409: the caller has signed already, or the change has ended or is void. Role: approve, and not its author.
        A change needs as many signatures as a batch would, under each policy that it weakens. A new approver of the institution
        weakens every customer's policy too. Taking a payer from a customer weakens that customer's, and giving one to a
        customer weakens the institution's, unless REMESSA_PAYERS is set. An approver who is limited to some payers cannot sign.
      responses:
        "200":
          description: The change, as it is now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PendingChange" } }
        default: { $ref: "#/components/responses/Problem" }
  /changes/{changeId}/decline:
    parameters:
      - { name: changeId, in: path, required: true, schema: { type: string } }
    post:
      operationId: declineChange
      summary: Refuse a change
      description: >-
        Role: approve.
      requestBody:
        required: true
        content:
          application/json: { schema: { type: object, required: [reason], properties: { reason: { type: string, maxLength: 500 } } } }
      responses:
        "200":
          description: The change, as it is now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PendingChange" } }
        default: { $ref: "#/components/responses/Problem" }
  /changes/{changeId}/withdraw:
    parameters:
      - { name: changeId, in: path, required: true, schema: { type: string } }
    post:
      operationId: withdrawChange
      summary: Take a change back
      description: >-
        Role: operate, as its author or of the institution.
      responses:
        "200":
          description: The change, as it is now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PendingChange" } }
        default: { $ref: "#/components/responses/Problem" }
  /customers/{name}:
    parameters:
      - $ref: "#/components/parameters/customerName"
    get:
      operationId: getCustomer
      summary: Show a customer
      description: >-
        Role: operate, of the institution.
      responses:
        "200":
          description: The customer.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Customer" } }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: saveCustomer
      summary: Make a customer, or replace its settings
      description: >-
        409: a payer is someone else's. Role: operate, of the institution.
        A name has up to 32 lower-case letters, digits, dots, hyphens or underscores. A payer's batches stay with its former
        customer until another gains the payer, or the institution sends a batch for it. The move is refused if the new owner
        has a batch with the id of one of them. A customer's CNAB file is rejected if a lot names another payer than its header
        does. Repeats and instructions never cross customers.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/CustomerSettings" } }
      responses:
        "200":
          description: It was changed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Customer" } }
        "201":
          description: It was made. Only a new customer has its webhookSecret.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Customer" } }
        "202":
          description: It would weaken an approval policy, so nothing changes until its pendingChange is signed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Customer" } }
        default: { $ref: "#/components/responses/Problem" }
  /customers/{name}/pause:
    parameters:
      - $ref: "#/components/parameters/customerName"
    post:
      operationId: pauseCustomer
      summary: Stop sending a customer's payments
      description: >-
        Role: operate, of the institution.
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The customer.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Customer" } }
        default: { $ref: "#/components/responses/Problem" }
  /customers/{name}/resume:
    parameters:
      - $ref: "#/components/parameters/customerName"
    post:
      operationId: resumeCustomer
      summary: Send a paused customer's payments again
      description: >-
        Role: operate, of the institution.
      requestBody: { $ref: "#/components/requestBodies/Action" }
      responses:
        "200":
          description: The customer.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Customer" } }
        default: { $ref: "#/components/responses/Problem" }
  /customers/{name}/tokens:
    parameters:
      - $ref: "#/components/parameters/customerName"
    get:
      operationId: listTokens
      summary: List the tokens of a customer, with their last use
      description: >-
        Role: operate, of the institution.
      responses:
        "200":
          description: The tokens, by name.
          content:
            application/json: { schema: { $ref: "#/components/schemas/TokenList" } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: addToken
      summary: Make a token for a customer
      description: >-
        Role: operate, of the institution.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Token" } }
      responses:
        "201":
          description: The token, which is shown only now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Token" } }
        "202":
          description: The token without its secret, which is the firstHalf and the secondHalf of its pendingChange.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Token" } }
        default: { $ref: "#/components/responses/Problem" }
  /customers/{name}/tokens/{tokenName}:
    parameters:
      - $ref: "#/components/parameters/customerName"
      - { name: tokenName, in: path, required: true, schema: { type: string } }
    delete:
      operationId: deleteToken
      summary: Revoke a token of a customer, and end its sessions
      description: >-
        Role: operate, of the institution.
        It is refused if it would leave the customer's policy with too few approvers.
      responses:
        "204":
          description: It is revoked.
        default: { $ref: "#/components/responses/Problem" }
  /people:
    parameters:
      - $ref: "#/components/parameters/ofCustomer"
    get:
      operationId: listPeople
      summary: List the institution's people, or a customer's
      description: >-
        Role: operate, with no limits. For a customer, only a person who has signed in.
      responses:
        "200":
          description: The people who have not been removed, by name.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PersonList" } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: invitePerson
      summary: Invite a person
      description: >-
        Role: operate, with no limits. For a customer, only a person who has signed in.
        An address belongs to one person on the whole daemon. Nobody changes, resets or removes themselves.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Person" } }
      responses:
        "201":
          description: The person, with their link, which is shown only now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        "202":
          description: The person as they will be once the pendingChange is signed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        default: { $ref: "#/components/responses/Problem" }
  /people/{personId}:
    parameters:
      - { name: personId, in: path, required: true, schema: { type: string } }
    get:
      operationId: showPerson
      summary: Show a person, and their batches that are still to be paid
      description: >-
        Role: operate, with no limits. For a customer, only a person who has signed in.
      responses:
        "200":
          description: The person.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: changePerson
      summary: Replace a person's name, address, role and limits
      description: >-
        Role: operate, with no limits. For a customer, only a person who has signed in.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Person" } }
      responses:
        "200":
          description: The person.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        "202":
          description: The person as they will be once the pendingChange is signed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: removePerson
      summary: Remove a person, and end their sessions and tokens
      description: >-
        Role: operate, with no limits. For a customer, only a person who has signed in.
      responses:
        "200":
          description: The person, with the batches that they leave. None is cancelled.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        default: { $ref: "#/components/responses/Problem" }
  /people/{personId}/reset:
    parameters:
      - { name: personId, in: path, required: true, schema: { type: string } }
    post:
      operationId: resetPerson
      summary: Take away a person's password and codes, and make a new link
      description: >-
        Role: operate, with no limits. For a customer, only a person who has signed in.
        Their sessions end, and their tokens stay.
      responses:
        "200":
          description: The person, with their link, which is shown only now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        "202":
          description: The person as they will be once the pendingChange is signed.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Person" } }
        default: { $ref: "#/components/responses/Problem" }
  /tokens:
    get:
      operationId: listOwnTokens
      summary: List the tokens of the institution, with their last use
      description: >-
        Role: operate, of the institution.
      responses:
        "200":
          description: The tokens, by name.
          content:
            application/json: { schema: { $ref: "#/components/schemas/TokenList" } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: addOwnToken
      summary: Make a token for the institution
      description: >-
        Role: operate, of the institution.
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Token" } }
      responses:
        "201":
          description: The token, which is shown only now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Token" } }
        "202":
          description: The token without its secret, which is the firstHalf and the secondHalf of its pendingChange.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Token" } }
        default: { $ref: "#/components/responses/Problem" }
  /tokens/{tokenName}:
    parameters:
      - { name: tokenName, in: path, required: true, schema: { type: string } }
    delete:
      operationId: deleteOwnToken
      summary: Revoke a token of the institution, and end its sessions
      description: >-
        Role: operate, of the institution.
      responses:
        "204":
          description: It is revoked.
        default: { $ref: "#/components/responses/Problem" }
  /customers/{name}/webhook-secret:
    parameters:
      - $ref: "#/components/parameters/customerName"
    post:
      operationId: replaceWebhookSecret
      summary: Replace a customer's webhook secret
      description: >-
        The secret that it replaces signs too, for a day. Role: operate, of the institution.
      responses:
        "200":
          description: The new secret, which is shown only now.
          content:
            application/json: { schema: { $ref: "#/components/schemas/WebhookSecret" } }
        default: { $ref: "#/components/responses/Problem" }
  /accounts/{name}/retornos:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    post:
      operationId: takeRetorno
      summary: Give a bank's retorno to an account
      description: >-
        Role: operate. It answers once the retorno is applied. A file that is not a whole retorno
        of this account is a 422, and changes nothing. The same retorno again changes nothing either.
      parameters:
        - { name: name, in: query, description: The file's name., schema: { type: string } }
      requestBody:
        required: true
        content:
          application/octet-stream: { schema: { type: string, format: binary } }
      responses:
        "200":
          description: What it did.
          content:
            application/json:
              schema:
                type: object
                required: [retornoId, records, matched, unmatched, replayed, changed]
                properties:
                  retornoId: { type: string }
                  records: { type: integer }
                  matched: { type: integer }
                  unmatched: { type: integer }
                  replayed: { type: boolean, description: The same bytes had come before. }
                  changed:
                    type: object
                    description: How many payments it changed, by the state that they are now in.
                    additionalProperties: { type: integer }
                  pausedAccount: { type: boolean, description: "It refused a file, so the account is paused." }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listRetornos
      summary: List an account's retornos, and their records that match no payment
      description: >-
        Role: read, approve or operate. Each list has the latest 200.
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [retornos, unmatched]
                properties:
                  retornos:
                    type: array
                    items:
                      type: object
                      properties:
                        retornoId: { type: string }
                        name: { type: string }
                        receivedAt: { type: string, format: date-time }
                        receivedBy: { type: string }
                        receivedByName: { type: string, description: "Only for a person." }
                        records: { type: integer }
                        matched: { type: integer }
                  unmatched:
                    type: array
                    items:
                      type: object
                      properties:
                        retornoId: { type: string }
                        line: { type: integer }
                        seuNumero: { type: string }
                        nossoNumero: { type: string }
                        codes: { type: array, items: { type: string } }
                        amountCents: { type: integer }
        default: { $ref: "#/components/responses/Problem" }
  /metrics:
    get:
      operationId: getMetrics
      summary: Scrape metrics
      description: >-
        Role: read.
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain: {}
        default: { $ref: "#/components/responses/Problem" }
  /health:
    get:
      operationId: getHealth
      summary: Check the journal, the broker, the folders and sending
      security: []
      responses:
        "200":
          description: All is well.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Health" } }
        "503":
          description: Something is not.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Health" } }
        default: { $ref: "#/components/responses/Problem" }
  /health/live:
    get:
      operationId: getLiveness
      summary: Check that the process answers
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json: { schema: { $ref: "#/components/schemas/Liveness" } }
        default: { $ref: "#/components/responses/Problem" }
  /template.xlsx:
    get:
      operationId: getTemplate
      summary: Download an empty spreadsheet, as XLSX
      security: []
      parameters:
        - { name: lang, in: query, schema: { type: string, enum: [en, pt-BR], default: pt-BR } }
      responses:
        "200":
          description: The headings, and no payments.
          content:
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        default: { $ref: "#/components/responses/Problem" }
  /template.csv:
    get:
      operationId: getCSVTemplate
      summary: Download an empty spreadsheet, as CSV
      security: []
      parameters:
        - { name: lang, in: query, schema: { type: string, enum: [en, pt-BR], default: pt-BR } }
      responses:
        "200":
          description: The headings, and no payments.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: Download this document
      security: []
      responses:
        "200":
          description: This document.
          content:
            application/yaml: {}
        default: { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    fileId: { name: fileId, in: path, required: true, schema: { type: string } }
    date: { name: date, in: query, description: "The date of a spreadsheet's rows that have none.", schema: { type: string, format: date } }
    paidFrom: { name: account, in: query, description: "The bank account that pays, whichever the batch names.", schema: { type: string } }
    payroll: { name: payroll, in: query, description: "Every payment is a salary.", schema: { type: boolean } }
    bankAccountName: { name: name, in: path, required: true, schema: { type: string } }
    payColumn: { name: payColumn, in: query, description: "The heading of the spreadsheet's column that has the amounts to pay.", schema: { type: string } }
    leaveOut:
      name: leaveOut
      in: query
      description: "Rows of a spreadsheet that are not paid: `Status=pago` for those with that mark, or `Status` for all that the column puts in doubt. The batch's notes list them."
      schema: { type: array, items: { type: string } }
    ignoreColumn:
      name: ignoreColumn
      in: query
      description: "The heading of a spreadsheet's column that seems to change what rows mean, and does not."
      schema: { type: array, items: { type: string } }
    batchId: { name: batchId, in: path, required: true, schema: { type: string } }
    customerName: { name: name, in: path, required: true, schema: { type: string } }
    ofCustomer: { name: customer, in: query, schema: { type: string }, description: "For the institution's tokens: whose batch is meant, or whose to list." }
    payer: { name: payer, in: query, schema: { type: string }, description: "Lists only this CPF's or CNPJ's." }
    paymentId: { name: paymentId, in: path, required: true, schema: { type: string, format: uuid } }
    name: { name: name, in: query, schema: { type: string }, description: "A file name, for the console and the outbox." }
    state: { name: state, in: query, schema: { $ref: "#/components/schemas/State" } }
    kind: { name: kind, in: query, schema: { $ref: "#/components/schemas/Kind" } }
    unpaid: { name: unpaid, in: query, schema: { type: boolean, enum: [true] }, description: "Only those of the kind payment that are refused, returned or cancelled." }
    code: { name: code, in: query, schema: { type: string }, description: "Only those with this occurrence code." }
    hold: { name: hold, in: query, schema: { $ref: "#/components/schemas/Hold" } }
    before: { name: before, in: query, schema: { type: string }, description: "The previous of the page after." }
    attention: { name: attention, in: query, schema: { $ref: "#/components/schemas/Attention" } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
    after: { name: after, in: query, schema: { type: string }, description: "The next of the page before." }
    q: { name: q, in: query, schema: { type: string }, description: "Part of a name, or a whole amount, CPF, CNPJ, PIX key, reference, payment id, nosso número or provider's id. Results come newest first." }
    number: { name: number, in: query, schema: { type: integer }, description: "Which one, from 1. The default is the latest." }
    lang: { name: lang, in: query, schema: { type: string, enum: [en, pt-BR] }, description: "The default is from Accept-Language, or else REMESSA_LANG." }
    interim: { name: interim, in: query, schema: { type: boolean }, description: "Every payment as it stands now; not kept or numbered." }
    from: { name: from, in: query, schema: { type: string, format: date }, description: "The default is the last day." }
    to: { name: to, in: query, schema: { type: string, format: date }, description: "The default is today." }
  requestBodies:
    BankFileInput:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [reason]
            properties:
              reason: { type: string, maxLength: 500 }
              through: { type: string, description: "For a close, the last date to take. The default is the account's daysAhead business days on." }
              again: { type: boolean, description: "For a download, take a file that was taken before." }
              version: { type: string, description: "The file's version, as it was seen. The action is a 409 if it has another by now." }
    Action:
      required: true
      content:
        application/json: { schema: { $ref: "#/components/schemas/Action" } }
  responses:
    Problem:
      description: An error, as RFC 9457 has it.
      content:
        application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } }
  schemas:
    PayeeRequest:
      type: object
      additionalProperties: false
      required: [payee]
      properties:
        payee: { type: string, description: "A CPF, a CNPJ or a PIX key." }
    Erasure:
      type: object
      additionalProperties: false
      required: [expired, retained, unfinished]
      properties:
        expired: { type: integer, description: "The payments that were past the retention period, and are now erased." }
        retained: { type: integer, description: The payments that are within the period. }
        retainedUntil: { type: string, format: date-time, description: When the period ends for the last of them. }
        unfinished: { type: integer, description: "The payments in an unfinished batch, or after one that can still be sent." }
        waitsFor: { type: string, description: The id of the first such batch. }
    Clock:
      type: object
      required: [now]
      properties:
        now: { type: string, format: date-time }
    State: { type: string, enum: [pending, scheduled, held, settled, refused, cancelled, returned, applied] }
    Attention:
      type: string
      enum: [unpaid-copy, paid-twice, paid-after-all, partly-refunded, copy-at-bank]
      description: Why a payment needs a person although it has an outcome.
    Kind:
      type: string
      enum: [payment, reordered, made-good, copy, repeat, replaced, left-out, declined, instruction]
      description: >-
        A copy was refused for a payment that is paid, or still may be. A repeat was cancelled while it
        was held as one. One that is made good went unpaid, and another payment surely paid its debt. A reordered one went unpaid,
        as did a later order for its debt, so it counts as an unpaid payment only within its own batch. A declined one was cancelled by an approver, and ordered no earlier debt again. A replaced one was cancelled in favour of a correction, and a left-out one because a
        new version of its batch does not have it.
    Hold:
      type: string
      enum: [approval, paused, blocked, repeat, overdue, owner, rail, unknown, restore, unverified, instruction, reread, damaged, face-value, far-date]
    Breakdown:
      type: object
      additionalProperties: false
      required: [unpaid, unseen, parts, reasons]
      properties:
        unpaid: { $ref: "#/components/schemas/Tally" }
        unseen: { $ref: "#/components/schemas/Tally" }
        parts:
          type: array
          description: Every entry once, by kind and state.
          items:
            type: object
            additionalProperties: false
            required: [kind, state, count, cents]
            properties:
              kind: { $ref: "#/components/schemas/Kind" }
              state: { $ref: "#/components/schemas/State" }
              count: { type: integer }
              cents: { type: integer, format: int64 }
        reasons:
          type: array
          description: Why payments are unpaid or held, commonest first. One with several holds counts under each.
          items:
            type: object
            additionalProperties: false
            required: [state, count, cents]
            properties:
              state: { $ref: "#/components/schemas/State" }
              code: { type: string }
              hold: { $ref: "#/components/schemas/Hold" }
              count: { type: integer }
              cents: { type: integer, format: int64 }
    Submission:
      type: object
      description: >-
        A formatted CPF or CNPJ, a typed line with dots and spaces, and a key in upper case are taken, and null is the same as no key.
        Such formatting, white space and the order of keys do not count when a replay is told from other content. A period in another
        format, a CPF padded with zeros, a hyphen with no check digit and an account type in capitals are taken, and do count.
      additionalProperties: false
      required: [batchId, payments]
      properties:
        batchId: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$" }
        payer:
          description: A CPF or CNPJ, needed only if the daemon pays for several; or that with the debit account.
          oneOf:
            - type: string
            - type: object
              additionalProperties: false
              description: bank, branch and account go together.
              properties:
                taxId: { type: string }
                bank: { type: string }
                branch: { type: string }
                account: { type: string }
        payments: { type: array, minItems: 1, maxItems: 1000000, items: { $ref: "#/components/schemas/Order" } }
    Order:
      type: object
      description: >-
        A PIX that has a key is paid by key, whatever account it also has. A payment that contradicts itself is refused. PF: a CPF
        or CNPJ key, also in a static QR code, is not payee.taxId; CNPJs with the same first 8 characters are one owner. CD: a static
        BR Code fixes another amount. PK: it has another txid, or does not parse. A boleto or a bill may differ from its face value,
        but is held at twice that or more.
      additionalProperties: false
      required: [method, amountCents]
      properties:
        method: { type: string, description: "pix, ted, transfer, boleto, bill or tax. Any other is refused, and shown as unknown." }
        amountCents: { type: integer, format: int64 }
        date: { type: string, description: "YYYY-MM-DD in São Paulo. The default is the day of acceptance." }
        dueDate: { type: string }
        reference: { type: string, description: "The payer's own number, the seu número." }
        payee: { $ref: "#/components/schemas/Payee" }
        barcode: { type: string, description: "44 digits, or the typed line." }
        qrCode: { type: string, description: "A BR Code, a static code's key or a dynamic code's URL." }
        txid: { type: string }
        purpose: { type: string, description: "A TED's purpose code." }
        tax: { $ref: "#/components/schemas/Tax" }
        payroll: { type: boolean, description: "In a submission: it is a salary, for a bank that takes files." }
    Payee:
      type: object
      additionalProperties: false
      properties:
        name: { type: string }
        taxId: { type: string }
        pixKey: { type: string }
        bank: { type: string }
        ispb: { type: string }
        branch: { type: string }
        account: { type: string }
        accountType: { type: string, description: "checking, savings, salary or payment." }
    Tax:
      type: object
      description: The parts of the amount, if any are given, must add up to the payment's amountCents.
      additionalProperties: false
      required: [kind]
      properties:
        kind: { type: string, description: "darf, darf-simples, gps, darj, gare-icms, gare-dr, gare-itcmd, ipva, dpvat or licensing. The last three have renavam in place of revenueCode and period." }
        revenueCode: { type: string }
        taxpayerId: { type: string }
        period:
          type: string
          description: >-
            For a DARF, the period's last day (2026-11-30); a month stands for its last day. For a GPS, a month (2026-11), where
            month 13 is the year-end salary. Optional for the rest: a month for a DARJ or a GARE, and a year for a vehicle.
            30/11/2026, 30112026, 11/2026 and 112026 are taken too.
        referenceNumber: { type: string }
        principalCents: { type: integer, format: int64 }
        fineCents: { type: integer, format: int64 }
        interestCents: { type: integer, format: int64 }
        otherEntitiesCents: { type: integer, format: int64 }
        monetaryUpdateCents: { type: integer, format: int64 }
        grossRevenueCents: { type: integer, format: int64 }
        percentageHundredths: { type: integer, format: int64 }
        stateRegistration: { type: string }
        debtNumber: { type: string }
        instalment: { type: string }
        renavam: { type: string }
        plate: { type: string }
        state: { type: string }
        municipality: { type: string }
        paymentOption: { type: string }
    Unusual:
      type: object
      description: |
        What to look at first. It comes with a preview, and with the dry run of an approval. It holds nothing, and
        leaves out refused payments and copies.

        - newDestinations: known payees at a new destination.
        - largest: the five largest amounts.
        - oddAmounts: more than three times, or less than a third of, the median of the payee's last five payments, and more than R$ 100 from it.
        - equalRows: rows with the payee, destination, amount and date of another.
        - oddDates: dates that have passed, are more than 60 days ahead, or fall on a later day when banks are closed.
        - newPayees: payees with no earlier payment.

        A payee is known if the payer, in any branch, has a settled, pending or scheduled payment to it from about the
        last 400 days, within retention, that the reader may see. It is recognized by its CPF or CNPJ, and by its whole name
        among the payer's latest 500,000 payments. One name with two CPFs is two people.

        A destination is a PIX key, an account, a boleto's issuing bank, or the host of a dynamic QR code. It is known if a
        payment there was approved, or was above approvalChangedAboveCents or, with no such limit, a tenth of the new payment.
        If there was no such payment, only the payee's first destination is known.
      additionalProperties: false
      required: [total, debits, largest, newDestinations, oddAmounts, equalRows, oddDates, newPayees]
      properties:
        total: { $ref: "#/components/schemas/Tally" }
        account: { type: string, description: The bank account that pays by file. }
        debits:
          type: array
          items: { type: object, properties: { payer: { type: string }, account: { type: string }, count: { type: integer }, cents: { type: integer } } }
        largest: { $ref: "#/components/schemas/UnusualList" }
        newDestinations: { $ref: "#/components/schemas/UnusualList" }
        oddAmounts: { $ref: "#/components/schemas/UnusualList" }
        equalRows: { $ref: "#/components/schemas/UnusualList" }
        oddDates: { $ref: "#/components/schemas/UnusualList" }
        newPayees: { $ref: "#/components/schemas/UnusualList" }
    UnusualList:
      type: object
      additionalProperties: false
      required: [count, cents, payments]
      properties:
        count: { type: integer }
        cents: { type: integer, format: int64 }
        payments:
          type: array
          description: At most a hundred, largest first.
          items:
            type: object
            additionalProperties: false
            required: [sequence, payee, method, destination, amountCents, date]
            properties:
              sequence: { type: integer }
              line: { type: integer }
              payee: { type: string }
              document: { type: string }
              method: { type: string }
              destination: { type: string, description: "A key, a barcode, or bank / branch / account." }
              amountCents: { type: integer, format: int64 }
              date: { type: string }
              reference: { type: string }
              faceValueCents: { type: integer, format: int64 }
              percent: { type: integer, description: "In largest: its share of the total, rounded down." }
              usualCents: { type: integer, format: int64, description: In oddAmounts. }
              equals: { type: integer, description: "In equalRows: the sequence of the first such row." }
              oddDate: { type: string, enum: [passed, bank-closed, far-ahead] }
              before:
                type: object
                description: "In newDestinations: a payment to the payee's known destination."
                additionalProperties: false
                properties:
                  paymentId: { type: string }
                  payee: { type: string }
                  document: { type: string }
                  method: { type: string }
                  destination: { type: string }
                  amountCents: { type: integer, format: int64 }
                  date: { type: string }
    Preview:
      type: object
      additionalProperties: false
      required: [batchId, total, amountCents, replayed, paid, scheduled, held, refused, copies, awaitApproval, cancelled, instructions, refusedInstructions, days, exceptions, paused, incomplete, notes]
      properties:
        customer: { type: string }
        batchId: { type: string }
        payer: { type: string }
        account: { type: string, description: The bank account that would pay it. }
        total: { type: integer, description: Payments and instructions. }
        amountCents: { type: integer }
        replayed: { type: boolean, description: "The batch was accepted before, and nothing would happen." }
        notice: { type: string, description: What became of a batch that is replayed. }
        paid: { $ref: "#/components/schemas/Tally" }
        scheduled: { $ref: "#/components/schemas/Tally" }
        held: { $ref: "#/components/schemas/Tally" }
        refused: { $ref: "#/components/schemas/Tally" }
        copies: { $ref: "#/components/schemas/Tally" }
        awaitApproval: { $ref: "#/components/schemas/Tally" }
        waitsBecause: { $ref: "#/components/schemas/Grounds" }
        cancelled: { $ref: "#/components/schemas/Tally" }
        instructions: { type: object, description: "Those that would be applied, by action.", additionalProperties: { type: integer } }
        refusedInstructions: { type: integer }
        firstDate: { type: string }
        lastDate: { type: string }
        days:
          type: array
          description: The earliest hundred days on which payments would go out.
          items: { type: object, properties: { date: { type: string }, count: { type: integer }, cents: { type: integer } } }
        canResubmit: { type: boolean, description: The notice offers to resubmit the batch. }
        version: { type: string, description: "Stands for what each line would do, for a submission to quote." }
        unusual: { $ref: "#/components/schemas/Unusual" }
        moreExceptions: { type: integer, description: Those beyond the first hundred. }
        exceptions: { $ref: "#/components/schemas/PreviewLines" }
        difference:
          type: object
          description: For a new version of a batch.
          additionalProperties: false
          properties:
            batchId: { type: string, description: The latest version. }
            fileName: { type: string }
            oldTotal: { $ref: "#/components/schemas/Tally" }
            newTotal: { $ref: "#/components/schemas/Tally" }
            unchanged: { $ref: "#/components/schemas/Tally" }
            changed: { $ref: "#/components/schemas/Tally" }
            new: { $ref: "#/components/schemas/Tally" }
            missing: { $ref: "#/components/schemas/Tally" }
            changedPayments: { $ref: "#/components/schemas/PreviewLines" }
            newPayments: { $ref: "#/components/schemas/PreviewLines" }
            missingPayments: { $ref: "#/components/schemas/PreviewLines" }
            keepsMissing: { type: boolean, description: A replace would not cancel the missing. }
            canReplace: { type: boolean, description: A replace would cancel some earlier payment. }
        paused: { type: boolean, description: Nothing of this payer is being sent. }
        incomplete: { type: boolean, description: "An earlier batch of the payer is not yet split, so repeats of it may be missed." }
        notes: { type: array, items: { type: string } }
    PreviewLines:
      type: array
      maxItems: 100
      items:
        type: object
        additionalProperties: false
        properties:
          paymentId: { type: string, description: For a payment of an earlier batch. }
          sequence: { type: integer }
          line: { type: integer }
          payee: { type: string }
          reference: { type: string }
          amountCents: { type: integer }
          faceValueCents: { type: integer, description: As in a payment. }
          date: { type: string }
          instruction: { type: object, description: As in a payment. }
          state: { type: string }
          code: { type: string }
          reason: { type: string }
          reasonCode: { $ref: "#/components/schemas/ReasonCode" }
          repeats: { type: object, description: As in a payment. }
          changes:
            type: array
            description: For a changed line of a new version, as text for a person.
            items: { type: object, properties: { field: { type: string }, old: { type: string }, new: { type: string } } }
    Receipt:
      type: object
      additionalProperties: false
      required: [batchId, total, published, replayed]
      properties:
        customer: { type: string }
        batchId: { type: string }
        total: { type: integer }
        published: { type: integer }
        replayed: { type: boolean }
        notice: { type: string, description: "For a replay: what became of the batch." }
        notes: { type: array, items: { type: string }, description: "What is unusual about the file, such as a column that is not read." }
    Batch:
      type: object
      additionalProperties: false
      required: [batchId, state, total, published, amountCents, counts, cents, sandbox, format, submitter, acceptedAt, awaitsApproval, retornos, notes]
      properties: &batch
        account: { type: string, description: The bank account that pays it by file. }
        customer: { type: string }
        batchId: { type: string }
        state: { type: string, enum: [splitting, settling, waiting, complete] }
        total: { type: integer }
        published: { type: integer }
        amountCents: { type: integer, format: int64 }
        counts: { type: object, additionalProperties: { type: integer }, description: "By state. After a replace, an unchanged line counts as the payment that it stands for." }
        cents: { type: object, additionalProperties: { type: integer, format: int64 }, description: By state. }
        breakdown: { $ref: "#/components/schemas/Breakdown" }
        sandbox: { type: boolean }
        format: { type: string, enum: [cnab, json, csv, xlsx] }
        fileName: { type: string }
        payer: { type: string }
        submitter: { type: string }
        submitterName: { type: string, description: "Only for a person." }
        acceptedAt: { type: string, format: date-time }
        awaitsApproval: { type: boolean }
        paymentsHidden:
          type: boolean
          description: The batch may be a payroll, and the caller may see only its totals. Only where one batch is asked for.
        approvedBy: { type: string, description: Who gave the last signature. }
        approvedByName: { type: string, description: "Only for a person." }
        waitsBecause: { $ref: "#/components/schemas/Grounds" }
        signatures:
          type: array
          description: Only where one batch is asked for, as are signaturesNeeded, tooFewApprovers and declined.
          items:
            type: object
            additionalProperties: false
            required: [signer, name, at, state]
            properties:
              signer: { type: string }
              name: { type: string }
              at: { type: string, format: date-time }
              state: { type: string, enum: [valid, used, void] }
        signaturesNeeded: { type: integer, description: While it awaits approval. }
        tooFewApprovers: { type: boolean, description: Too few are left who did not send or change it. }
        signedByYou: { type: boolean, description: "The reader's signature counts, and the batch awaits another's." }
        declined:
          type: object
          additionalProperties: false
          required: [by, name, at, reason]
          properties:
            by: { type: string }
            name: { type: string }
            at: { type: string, format: date-time }
            reason: { type: string }
        toApprove:
          type: object
          description: While it awaits approval, what would go out, and what an operator could then release.
          additionalProperties: false
          required: [goesOut, stillHeld]
          properties:
            goesOut: { $ref: "#/components/schemas/Tally" }
            stillHeld: { $ref: "#/components/schemas/Tally" }
        retornos: { type: integer }
        purged: { type: boolean }
        notes: { type: array, items: { type: string } }
        setAside: { type: string, description: "Why the batch cannot be split." }
        otherVersions: { $ref: "#/components/schemas/OtherVersions" }
        versionOf: { type: string, description: "The batch that this one is a new version of. Only when one batch is asked for." }
    OtherVersions:
      type: array
      description: The batch's other versions, newest first, without the earlier ones that it has replaced whole. Not in lists.
      items:
        type: object
        additionalProperties: false
        properties:
          customer: { type: string }
          batchId: { type: string }
          fileName: { type: string }
          newer: { type: boolean }
          replaced: { type: boolean, description: The newer of the two has replaced the older. }
          goesOut: { $ref: "#/components/schemas/Tally" }
          held: { $ref: "#/components/schemas/Tally" }
          canPause: { type: boolean }
          canCancel: { type: boolean }
    BatchList:
      type: object
      additionalProperties: false
      required: [remittances, next]
      properties:
        remittances: { type: array, items: { $ref: "#/components/schemas/Batch" } }
        next: { type: string, nullable: true, description: The "after" of the next page. }
        previous: { type: string, description: The "before" of the page before. The first has none. }
    Report:
      type: object
      additionalProperties: false
      required: [number, writtenAt, payments]
      properties:
        <<: *batch
        number: { type: integer }
        writtenAt: { type: string, format: date-time }
        payments: { type: array, items: { $ref: "#/components/schemas/Outcome" } }
    Outcome:
      type: object
      additionalProperties: false
      required: [paymentId, sequence, state, code, reason, method, amountCents, bankReference]
      properties: &outcome
        paymentId: { type: string, format: uuid }
        sequence: { type: integer }
        state: { $ref: "#/components/schemas/State" }
        code: { type: string, description: "A FEBRABAN occurrence code, or empty while there is no outcome." }
        reason: { type: string }
        reasonCode: { $ref: "#/components/schemas/ReasonCode" }
        method: { type: string }
        amountCents: { type: integer, format: int64 }
        reference: { type: string }
        bankReference: { type: string, description: "The nosso número." }
        railId: { type: string }
        endToEndId: { type: string, description: "A PIX's, if the rail gave it." }
        settledAt: { type: string, format: date-time }
        attention: { $ref: "#/components/schemas/Attention" }
    BankFile:
      type: object
      additionalProperties: false
      required: [fileId, account, name, nsa, state, total, amountCents, createdAt, firstDate, handOvers]
      properties:
        fileId: { type: string }
        account: { type: string }
        customer: { type: string }
        name: { type: string }
        nsa: { type: integer }
        state: { type: string, enum: [made, staged, handed-over, voided, not-received], description: "A staged file is about to be moved to the out folder. Once it is handed over, its payments can be cancelled only at the bank." }
        total: { type: integer }
        amountCents: { type: integer, format: int64 }
        createdAt: { type: string, format: date-time }
        firstDate: { type: string, description: "The earliest day on which it pays. After that day it is not handed over." }
        handOvers: { type: integer }
        takenBy: { type: string }
        takenByName: { type: string, description: "Only for a person." }
        takenAt: { type: string, format: date-time }
        requested: { type: string, enum: [again, not-received], description: "The action that awaits an approver." }
        requestedBy: { type: string }
        requestedByName: { type: string, description: "Only for a person." }
        signedBy: { type: array, items: { type: string }, description: "Those who have signed the request, while they are too few." }
        signedByNames: { type: array, items: { type: string }, description: "The same, with each person by name." }
        version: { type: string, description: Changes with each hand-over and each request. }
        history: { type: array, items: { $ref: "#/components/schemas/Event" } }
    BankFileList:
      type: object
      required: [files]
      properties:
        files: { type: array, items: { $ref: "#/components/schemas/BankFile" } }
        next: { type: string, nullable: true }
    BankOrder:
      type: object
      description: A payment's current attempt, as its bank knows it.
      additionalProperties: false
      required: [fileId, seuNumero, date, codes]
      properties:
        fileId: { type: string }
        seuNumero: { type: string }
        date: { type: string, description: "The day on which the file asks the bank to pay." }
        nossoNumero: { type: string }
        codes: { type: array, items: { type: string } }
        authentication: { type: string }
    Payment:
      type: object
      additionalProperties: false
      required: [batchId, attempt, sent]
      properties:
        <<: *outcome
        customer: { type: string }
        payer: { type: string }
        batchId: { type: string }
        fileName: { type: string }
        kind: { $ref: "#/components/schemas/Kind" }
        date: { type: string, description: "The day on which it is, or was, to be paid." }
        line: { type: integer }
        attempt: { type: integer }
        sent: { type: boolean, description: "A call for this attempt may have reached the rail." }
        sentAt: { type: string, format: date-time }
        dueAt: { type: string, format: date-time }
        holds:
          type: array
          items: { $ref: "#/components/schemas/Hold" }
        waitsFor:
          type: string
          description: |
            Why a pending or scheduled payment has no outcome yet.
            - `date`, `bank-closed`: it goes out at dueAt.
            - `queue`: it is due, and waits for a worker.
            - `sending-paused`, `customer-paused`: a person has paused all sending, or its customer.
            - `rail-paused`, `payer-paused`: a fault has paused the rail, or its payer alone.
            - `rail-error`, `rail-busy`: the last call failed, or the rail put it off. The next is at dueAt.
            - `finding`: calls are stopped while a person checks at the bank.
            - `file`, `bank`: it waits to be put in a file for its bank, or is in one.
            - `other-rail`: it was sent to a rail that this daemon is not set to.
            - `outcome`: the rail has it, and has yet to say what became of it.
            - `restore`: the journal was restored, and the rail is being asked about it.
          enum: [date, bank-closed, queue, restore, sending-paused, customer-paused, rail-paused, payer-paused, rail-error, rail-busy, finding, other-rail, outcome, file, bank]
        bankOrder: { $ref: "#/components/schemas/BankOrder" }
        version: { type: string, description: "Stands for the payment's state, for an action to quote." }
        repeats: { $ref: "#/components/schemas/Repeat" }
        standsFor: { $ref: "#/components/schemas/Repeat" }
        faceValueCents: { type: integer, format: int64, description: "The amount in its barcode or BR Code, if that is neither zero nor amountCents." }
        paidBy: { type: string, description: "The id of the settled payment that surely made this one good." }
        orderedAgain:
          type: object
          description: The payment that orders this one's debt again or, if guess is true, may do so.
          additionalProperties: false
          required: [paymentId, batchId, state, date, amountCents, guess, note]
          properties:
            paymentId: { type: string }
            batchId: { type: string }
            state: { type: string }
            date: { type: string }
            amountCents: { type: integer, format: int64 }
            guess: { type: boolean }
            note: { type: string }
        paidAttempt: { type: integer }
        otherPayouts: { type: array, items: { $ref: "#/components/schemas/Payout" } }
        payment: { $ref: "#/components/schemas/Order" }
        payroll: { type: boolean, description: A bank account pays it as a salary. }
        instruction: { $ref: "#/components/schemas/Instruction" }
        otherVersions: { $ref: "#/components/schemas/OtherVersions" }
        history: { type: array, items: { $ref: "#/components/schemas/Event" } }
    Repeat:
      type: object
      description: The payment that this one repeats, as it stands now, if the token may see it.
      additionalProperties: false
      required: [paymentId, batchId, sequence, state, sent, amountCents, differs]
      properties:
        paymentId: { type: string, format: uuid }
        batchId: { type: string }
        sequence: { type: integer }
        state: { $ref: "#/components/schemas/State" }
        sent: { type: boolean }
        amountCents: { type: integer, format: int64 }
        differs: { type: array, items: { type: string, enum: [amount, date, reference, document, destination] } }
    Payout:
      type: object
      description: A further time that the rail paid a payment.
      additionalProperties: false
      required: [attempt]
      properties:
        attempt: { type: integer }
        railId: { type: string }
        returned: { type: boolean }
    Instruction:
      type: object
      additionalProperties: false
      required: [action]
      properties:
        action: { type: string, enum: [cancel, change-date, change-amount, block, release, unsupported] }
        bankReference: { type: string }
    PaymentList:
      type: object
      additionalProperties: false
      required: [payments, next]
      properties:
        payments: { type: array, items: { $ref: "#/components/schemas/Payment" } }
        next: { type: string, nullable: true, description: The "after" of the next page. }
        previous: { type: string, description: The "before" of the page before. The first has none. }
    Event:
      type: object
      additionalProperties: false
      required: [at, actor, event]
      properties:
        at: { type: string, format: date-time }
        actor: { type: string }
        actorName: { type: string, description: "Only for a person." }
        event: { type: string }
        code: { type: string }
        reason: { type: string }
        reasonCode: { $ref: "#/components/schemas/ReasonCode" }
    ReasonCode:
      type: string
      description: Names the reason for programs, and is missing where there is none. docs/reference/reasons.md lists the codes, and later releases may add more.
      example: bank-closed
    Action:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: { type: string, minLength: 1, maxLength: 500 }
        hold: { type: string, description: "release: the one hold to lift, or all. cancel: only the payments that have this hold, such as repeat." }
        version: { type: string, description: "The version that was decided on. 409 if the state has changed since." }
        requestId: { type: string, description: "Any unique text. For a day, the same request gets its first result and repeats nothing." }
        dryRun: { type: boolean, description: "On a batch: say what would be done, with the version, and do nothing." }
        voidFile: { type: boolean, description: "For a cancel or a replace, void the bank files that are in its way, if they never left." }
        statementChecked: { type: boolean, description: "The bank's statement shows that it was not paid. Needed after a restore, and for a finding or its retry while the look-up is down." }
        attempt: { type: integer, description: "retry, resolve: only if this attempt is the latest." }
        paid: { type: boolean, description: "resolve: required." }
        railId: { type: string, description: "resolve: the bank's id." }
        paidOn: { type: string, format: date, description: "resolve: the day it was paid." }
        paidBy: { type: string, description: "paid-by: the id of the payment that made it good, if not the one that was guessed." }
    Tally:
      type: object
      additionalProperties: false
      required: [count, cents]
      properties:
        count: { type: integer }
        cents: { type: integer, format: int64 }
    Grounds:
      type: array
      description: Why a batch awaits approval.
      items: { type: string, enum: [total, daily, changed-destination, amended] }
    Result:
      type: object
      additionalProperties: false
      required: [changed, left, leftPayments]
      properties:
        changed: { $ref: "#/components/schemas/Tally" }
        left: { $ref: "#/components/schemas/Tally" }
        leftPayments: { type: array, items: { $ref: "#/components/schemas/Outcome" } }
        stillHeld: { $ref: "#/components/schemas/Tally" }
        goesOut: { $ref: "#/components/schemas/Tally" }
        signed:
          type: object
          description: For an approval, how many signatures the batch has with this one. No payment changes until they are enough.
          additionalProperties: false
          required: [signatures, needed]
          properties:
            signatures: { type: integer }
            needed: { type: integer }
        unusual: { $ref: "#/components/schemas/Unusual" }
        dropped: { $ref: "#/components/schemas/Tally" }
        unchanged: { $ref: "#/components/schemas/Tally" }
        otherVersions: { $ref: "#/components/schemas/OtherVersions" }
        droppedPayments: { type: array, items: { $ref: "#/components/schemas/Payment" } }
        filesToVoid:
          type: array
          description: "The bank files that are in the way of a cancel or a replace, and have not left. Void them, or ask again with voidFile."
          items:
            type: object
            additionalProperties: false
            required: [fileId, name]
            properties:
              fileId: { type: string }
              name: { type: string }
        atBank: { $ref: "#/components/schemas/Tally" }
        atBankPayments:
          type: array
          description: The first hundred of the payments that a cancel or a replace could not stop, and that must be cancelled in internet banking.
          items: { $ref: "#/components/schemas/Payment" }
        version: { type: string }
        warning: { type: string }
        notice: { type: string }
    Overview:
      type: object
      additionalProperties: false
      required: [rail, sandbox, held, awaitingApproval, rejectedFiles, unknown, due, shortCents, atRisk, late]
      properties:
        rail: { type: string }
        sandbox: { type: boolean }
        pause: { $ref: "#/components/schemas/Event" }
        fault: { $ref: "#/components/schemas/Event" }
        pausedPayers:
          type: array
          description: Payers whose payments wait while the others' go on.
          items:
            type: object
            additionalProperties: false
            required: [payer, since]
            properties:
              payer: { type: string }
              customer: { type: string }
              since: { type: string, format: date-time }
              fault: { type: string, description: "What the rail met. Without it, the institution has paused the customer." }
        version: { type: string, description: "Stands for whether sending is paused, for a pause or a resume to quote." }
        inDoubt: { type: integer, description: "Payments that the rail is yet to be asked about, after a restore." }
        failing: { type: integer, description: "Payments whose last call to the rail ended in an error." }
        failingPayments: { type: array, items: { $ref: "#/components/schemas/Payment" }, description: The first 20 of them. }
        attention: { type: object, additionalProperties: { $ref: "#/components/schemas/Tally" }, description: By reason. }
        setAside: { type: array, items: { $ref: "#/components/schemas/Batch" } }
        held: { $ref: "#/components/schemas/Tally" }
        unseen: { $ref: "#/components/schemas/Tally" }
        unseenIn: { type: array, items: { $ref: "#/components/schemas/Batch" }, description: "The newest batches with refusals or returns that nobody has marked as seen." }
        pendingChanges: { type: array, items: { $ref: "#/components/schemas/PendingChange" } }
        awaitingApproval: { type: array, items: { $ref: "#/components/schemas/Batch" } }
        declined: { type: array, items: { $ref: "#/components/schemas/Batch" }, description: "Declined in the last four days. An operator gets everyone's, and anyone else their own." }
        needsAccount: { type: boolean, description: "The rail pays by bank files, and there is no account to pay from." }
        rejectedFiles: { type: array, items: { $ref: "#/components/schemas/RejectedFile" } }
        unknown: { type: array, items: { $ref: "#/components/schemas/Payment" } }
        failingWebhooks: { type: array, items: { $ref: "#/components/schemas/FailingWebhook" } }
        due: { $ref: "#/components/schemas/Tally" }
        balanceCents: { type: integer, format: int64 }
        shortCents: { type: integer, format: int64 }
        cutOff: { type: string, format: date-time }
        atRisk: { $ref: "#/components/schemas/Tally" }
        late: { $ref: "#/components/schemas/Tally" }
        accounts: { type: array, items: { $ref: "#/components/schemas/NextSteps" } }
    NextSteps:
      type: object
      description: What an account's payments wait for.
      additionalProperties: false
      required: [account, ready, atRisk, late]
      properties:
        account: { $ref: "#/components/schemas/BankAccount" }
        ready: { $ref: "#/components/schemas/Tally" }
        files:
          type: array
          description: The oldest files that have a payment with no outcome.
          items:
            type: object
            additionalProperties: false
            required: [file, unanswered, accepted, held]
            properties:
              file: { $ref: "#/components/schemas/BankFile" }
              unanswered: { $ref: "#/components/schemas/Tally" }
              accepted: { $ref: "#/components/schemas/Tally" }
              held: { $ref: "#/components/schemas/Tally" }
        cutOff: { type: string, format: date-time }
        atRisk: { $ref: "#/components/schemas/Tally" }
        late: { $ref: "#/components/schemas/Tally" }
    RejectedFile:
      type: object
      additionalProperties: false
      required: [fileName, at, reason, answer]
      properties:
        customer: { type: string }
        fileName: { type: string }
        at: { type: string, format: date-time }
        reason: { type: string }
        answer: { type: string }
    FailingWebhook:
      type: object
      additionalProperties: false
      required: [waiting, since, cause, stopped]
      properties:
        customer: { type: string }
        waiting: { type: integer }
        since: { type: string, format: date-time }
        cause: { type: string }
        retryAt: { type: string, format: date-time }
        stopped: { type: boolean, description: "It responded with 410, and is not tried again by itself." }
    WebhookEventList:
      type: object
      additionalProperties: false
      required: [events, next]
      properties:
        events: { type: array, items: { $ref: "#/components/schemas/WebhookEvent" } }
        next: { type: string, nullable: true }
    WebhookEvent:
      type: object
      description: "The body of a webhook has only type, timestamp and data. Its webhook-id header is the id."
      additionalProperties: false
      required: [id, type, timestamp, data, delivered, tries, cursor]
      properties:
        id: { type: string }
        type: { type: string, enum: [batch.accepted, batch.rejected, batch.reported, batch.completed, batch.needs_person, batch.declined, payment.returned, bank_file.waiting] }
        timestamp: { type: string, format: date-time }
        delivered: { type: boolean }
        tries: { type: integer }
        cursor: { type: string }
        data:
          type: object
          additionalProperties: false
          required: [sandbox]
          properties:
            customer: { type: string }
            sandbox: { type: boolean }
            batchId: { type: string }
            total: { type: integer }
            amountCents: { type: integer, format: int64 }
            counts: { type: object, additionalProperties: { type: integer }, description: By state. }
            report: { type: integer, description: The number of the latest report. }
            retornos: { type: integer }
            needs: { type: string, description: "A hold, a reason for attention, set-aside or bank-silent." }
            account: { type: string, description: "The bank account of a file, or of a batch that is paid by file." }
            fileId: { type: string }
            paymentId: { type: string, format: uuid }
            sequence: { type: integer }
            code: { type: string }
            tag: { type: string, description: "Part of the name of the answer to a rejected inbox file." }
            codes: { type: array, items: { type: string } }
    Reconciliation:
      type: object
      additionalProperties: false
      required: [from, to, compared, checked, differences, moreDifferences]
      properties:
        from: { type: string, format: date }
        to: { type: string, format: date }
        compared: { type: boolean }
        checked: { type: integer, description: "Payments that were sent, or that the rail knows of." }
        differences: { type: array, items: { $ref: "#/components/schemas/Difference" } }
        moreDifferences: { type: integer }
    Difference:
      type: object
      additionalProperties: false
      required: [paymentId, amountCents, detail]
      properties:
        paymentId: { type: string, format: uuid }
        railId: { type: string }
        amountCents: { type: integer, format: int64 }
        detail: { type: string }
    BankAccount:
      type: object
      additionalProperties: false
      required: [payer, payerName, bank, branch, account, nextNsa]
      properties:
        name: { type: string, description: "This and the four members about the pause are ignored in a request." }
        customer: { type: string, description: "The customer that has the payer." }
        payer: { type: string }
        payerName: { type: string }
        bank: { type: string, description: "001, 033, 237, 341 or 756." }
        branch: { type: string }
        account: { type: string, description: "With its check digit, after a hyphen." }
        agreement: { type: string, description: "The convênio, as the bank tells it. Itaú has none." }
        nextNsa: { type: integer }
        payrollAgreement: { type: string, description: "A convênio that is only for salaries." }
        nextPayrollNsa: { type: integer }
        channel: { type: string, description: "download, which is the default, or folder." }
        daysAhead: { type: integer, default: 1, description: How many business days before its date a payment goes to the bank. }
        fileName: { type: string, example: "PAG{nsa}.REM", description: "It may have {nsa}, {date}, {time}, {bank}, {account} and {agreement}. The default is PAG{bank}_{account}_{nsa}.REM, with FOL in place of PAG for the payroll agreement." }
        hours:
          description: "A cut-off that is left out is cutOff, or else the daemon's."
          type: object
          additionalProperties: false
          properties:
            opens: { type: string, example: "08:00" }
            cutOff: { type: string }
            boletoCutOff: { type: string }
            billCutOff: { type: string }
            taxCutOff: { type: string }
        paused: { type: boolean }
        pausedAt: { type: string, format: date-time }
        pausedBy: { type: string }
        pausedByName: { type: string, description: "Only for a person." }
        pauseReason: { type: string }
        restored: { type: string, description: "What the account waits for since a restore. Saving it confirms its NSA." }
    BankAccountList:
      type: object
      additionalProperties: false
      required: [accounts]
      properties:
        accounts: { type: array, items: { $ref: "#/components/schemas/BankAccount" } }
    CustomerSettings:
      type: object
      additionalProperties: false
      required: [payers]
      properties: &customerSettings
        payers: { type: array, items: { type: string } }
        approvalAboveCents: { type: integer, minimum: 0 }
        approvalDailyAboveCents: { type: integer, minimum: 0 }
        approvalChangedAboveCents: { type: integer, minimum: 0 }
        approvalSignatures: { type: integer, minimum: 0, maximum: 10 }
        holdRepeats: { type: array, items: { type: string, enum: [reference, date, barcode, batch] }, description: "Left out, the institution's." }
        repeatDays: { type: integer, maximum: 366, description: "Left out, the institution's." }
        webhookUrl: { type: string }
        disabled: { type: boolean }
    ApprovalPolicy:
      type: object
      additionalProperties: false
      properties: &approvalPolicy
        approvalAboveCents: { type: integer, minimum: 0 }
        approvalDailyAboveCents: { type: integer, minimum: 0 }
        approvalChangedAboveCents: { type: integer, minimum: 0 }
        approvalSignatures: { type: integer, minimum: 0, maximum: 10 }
    Policy:
      type: object
      additionalProperties: false
      description: The stored policy, the floor that the daemon's settings give, and the stricter of the two.
      required: [floor, inForce]
      properties:
        <<: *approvalPolicy
        floor: { $ref: "#/components/schemas/ApprovalPolicy" }
        inForce: { $ref: "#/components/schemas/ApprovalPolicy" }
        pendingChange: { $ref: "#/components/schemas/PendingChange" }
    ChangeList:
      type: object
      additionalProperties: false
      required: [changes]
      properties:
        changes: { type: array, items: { $ref: "#/components/schemas/PendingChange" } }
    PendingChange:
      type: object
      additionalProperties: false
      required: [id, state, action, askedAt, author, subject, changes, needs, signatures]
      properties:
        id: { type: string }
        state: { type: string, enum: [waiting, signed, applied, declined, withdrawn, void] }
        action: { type: string }
        askedAt: { type: string, format: date-time }
        author: { type: object, properties: { name: { type: string }, customer: { type: string } } }
        customer: { type: string }
        subject: { type: string }
        changes: { type: array, items: { type: object, required: [setting], properties: { setting: { type: string }, old: {}, new: {} } } }
        needs:
          type: array
          description: The signatures that each weakened policy asks for. One with no customer is the institution's.
          items: { type: object, properties: { customer: { type: string }, signatures: { type: integer } } }
        signatures: { type: array, items: { type: object, properties: { name: { type: string }, customer: { type: string }, at: { type: string, format: date-time } } } }
        authorName: { type: string, description: "Only for a person." }
        subjectName: { type: string, description: "Only for a person who has been invited." }
        issues: { type: string, enum: [link, token], description: "What the last signature makes for a new approver." }
        firstHalf: { type: string, description: "The start of that link or token. Only the change's author gets it." }
        secondHalf: { type: string, description: "The rest, to append to firstHalf. Only in the answer to the last signature, unless the link was mailed." }
        linkMailed: { type: boolean, description: "Only in the answer to the last signature." }
        signaturesMissing: { type: integer }
        tooFewApprovers: { type: boolean, description: "Only the host can let it through." }
        endedBy: { type: string }
        endedByName: { type: string, description: "Only for a person." }
        signerNames: { type: array, items: { type: string }, description: "Who gave each signature, with each person by name." }
        reason: { type: string }
    Customer:
      type: object
      additionalProperties: false
      required: [name, payers, tokens]
      properties:
        <<: *customerSettings
        pendingChange: { $ref: "#/components/schemas/PendingChange" }
        name: { type: string }
        tokens: { type: array, items: { $ref: "#/components/schemas/Token" } }
        paused: { type: boolean }
        webhookSecret: { type: string }
    CustomerList:
      type: object
      additionalProperties: false
      required: [customers]
      properties:
        customers: { type: array, items: { $ref: "#/components/schemas/Customer" } }
    Token:
      type: object
      additionalProperties: false
      required: [name, role]
      properties:
        name: { type: string }
        role: { type: string, enum: [submit, read, operate, approve, metrics, returns], description: The last two are for the institution only. }
        person: { type: string, description: The id of the person who acts through it. It has their limits too and stops working if their role no longer covers its own. }
        personName: { type: string, readOnly: true }
        payers: { type: array, items: { type: string }, description: The only payers that it reaches. }
        hidePayroll:
          type: boolean
          description: >-
            A payroll then has paymentsHidden, and its payments are in no list, search, export, event or preview. One of them is a 404.
            Its list of payments, its files, its receipts and the download of a bank file that has any of them are a 403.
            Batches that were accepted before the journal's format 3 all count as payrolls.
        expiresAt: { type: string, format: date-time }
        expired: { type: boolean, readOnly: true }
        lastUsedAt: { type: string, format: date-time, readOnly: true, description: To within a minute. }
        inSettings: { type: boolean, readOnly: true, description: It comes from REMESSA_TOKEN or REMESSA_TOKENS. }
        token: { type: string, readOnly: true }
        pendingChange: { allOf: [{ $ref: "#/components/schemas/PendingChange" }], readOnly: true }
    Person:
      type: object
      required: [name, email, role]
      additionalProperties: false
      properties:
        id: { type: string, readOnly: true, description: "Histories carry it in place of a name." }
        customer: { type: string, readOnly: true }
        name: { type: string, maxLength: 80 }
        email: { type: string }
        role: { type: string, enum: [submit, read, approve, operate] }
        payers: { type: array, items: { type: string }, description: "The only payers that they reach. The default is all." }
        hidePayroll: { type: boolean }
        status: { type: string, enum: [invited, active, removed], readOnly: true }
        link: { type: string, readOnly: true, description: "Where they choose a password. It works once, for three days." }
        unfinished: { type: array, readOnly: true, maxItems: 100, items: { $ref: "#/components/schemas/Batch" } }
        pendingChange: { allOf: [{ $ref: "#/components/schemas/PendingChange" }], readOnly: true }
    PersonList:
      type: object
      required: [people]
      additionalProperties: false
      properties:
        people: { type: array, items: { $ref: "#/components/schemas/Person" } }
    TokenList:
      type: object
      additionalProperties: false
      required: [tokens]
      properties:
        tokens: { type: array, items: { $ref: "#/components/schemas/Token" } }
    WebhookSecret:
      type: object
      additionalProperties: false
      required: [webhookSecret, formerSignsUntil]
      properties:
        webhookSecret: { type: string }
        formerSignsUntil: { type: string, format: date-time }
    PaymentState:
      type: object
      additionalProperties: false
      required: [paymentId, state]
      properties:
        paymentId: { type: string }
        state: { type: string }
    Health:
      type: object
      additionalProperties: false
      required: [status, rail, sandbox, checks]
      properties:
        status: { type: string, enum: [ok, unavailable] }
        rail: { type: string }
        sandbox: { type: boolean }
        checks: { type: object, additionalProperties: { type: string } }
    Liveness:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: { type: string, enum: [ok] }
    Problem:
      type: object
      additionalProperties: false
      required: [type, title, status, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        detail: { type: string }
        errors: { type: array, items: { $ref: "#/components/schemas/Fault" } }
        moreErrors: { type: integer }
        notes: { type: array, items: { type: string }, description: What else is unusual about a file that is rejected. }
    Fault:
      type: object
      additionalProperties: false
      required: [detail]
      properties:
        detail: { type: string }
        pointer: { type: string }
        cell: { type: string, description: "The place in a spreadsheet, such as C7." }
        line: { type: integer }
        columns: { type: string }
        field: { type: string }
        code: { type: string }
