package codepool;

/** The characters that {@code #} and {@code ?} stand for, and the sums of the check character. */
record Alphabet(String characters) {
    static final String VERIFY = "123456789ABCDEFGHJKMNPQRSTUVWXYZ";
    static final String DIGITS = "0123456789";

    /** The table of order 10 from H. Michael Damm's dissertation (Marburg, 2004). */
    private static final String[] DAMM = {
        "0317598642", "7092154863", "4206871359", "1750983426", "6123045978",
        "3674209581", "5869720134", "8945362017", "9438617205", "2581436790",
    };
    /** For each k, a polynomial that makes GF(2^k). */
    private static final int[] MODULUS = {0, 0, 0b111, 0b1011, 0b1_0011, 0b10_0101, 0b100_0011};

    /** Whether the text includes its right check character. docs/formats.md has the method. */
    boolean checksOut(String text) {
        int sum = 0;
        for (char character : text.toCharArray()) {
            int value = characters.indexOf(character);
            if (value < 0) {
                return false;
            }
            sum = multiply(sum, value);
        }
        return sum == 0;
    }

    private int multiply(int x, int y) {
        int order = characters.length();
        int bits = Integer.numberOfTrailingZeros(order);
        if (order == 10) {
            return DAMM[x].charAt(y) - '0';
        } else if (bits == 1) {
            // The doubling step of Luhn mod N.
            return (2 * x % order + 2 * x / order + y) % order;
        }
        // 2x + y, in the product of GF(2^bits) and the integers modulo the odd part of the order.
        int even = 1 << bits;
        int odd = order >> bits;
        int doubled = x % even * 2;
        int reduced = doubled >= even ? doubled ^ MODULUS[bits] : doubled;
        return (2 * (x / even) + y / even) % odd * even + (reduced ^ (y % even));
    }
}
