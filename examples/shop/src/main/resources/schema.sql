CREATE TABLE IF NOT EXISTS orders (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  merchant_id BIGINT NOT NULL,
  code VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  redeemed_at DATETIME NULL,
  UNIQUE INDEX orders_code (code)
);

-- Old rows may be deleted at any time.
CREATE TABLE IF NOT EXISTS redemption_attempts (
  merchant_id BIGINT NOT NULL,
  unix_hour BIGINT NOT NULL,
  attempts INT NOT NULL,
  PRIMARY KEY (merchant_id, unix_hour)
);
