package shop;

import codepool.CodePoolException;
import codepool.InvalidCodeException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The shop over HTTP. A real one takes the merchant of a redemption from the login, not from the path. */
@RestController
class Api {
    private final Checkout checkout;
    private final Redemption redemption;

    Api(Checkout checkout, Redemption redemption) {
        this.checkout = checkout;
        this.redemption = redemption;
    }

    @PostMapping("/merchants/{merchantId}/orders")
    Checkout.Order placeOrder(@PathVariable long merchantId) {
        return checkout.placeOrder(merchantId);
    }

    /** Send the code in the form's body, so that it stays out of access logs. */
    @PostMapping("/merchants/{merchantId}/redemptions")
    Redemption.Result redeem(@PathVariable long merchantId, @RequestParam String code) {
        Redemption.Result result = redemption.redeem(merchantId, code);
        if (result instanceof Redemption.Refusal refusal) {
            throw switch (refusal) {
                case ALREADY_REDEEMED -> new ResponseStatusException(HttpStatus.CONFLICT, "already redeemed");
                case NO_SUCH_ORDER -> new ResponseStatusException(HttpStatus.NOT_FOUND, "no order here has that code");
                case TOO_MANY_ATTEMPTS ->
                        new ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS, "too many wrong codes this hour");
            };
        }
        return result;
    }

    @ExceptionHandler
    ProblemDetail mistyped(InvalidCodeException invalid) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, "That is no code: " + invalid.getMessage());
    }

    /** The pool has logged the cause, and its health indicator shows it. */
    @ExceptionHandler(CodePoolException.class)
    ProblemDetail noCode() {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "Please try again");
    }
}
