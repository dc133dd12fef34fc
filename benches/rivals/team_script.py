"""The script that a team would write: numpy draws, pyarrow records, redis-py loads.

Usage: team_script.py PORT COUNT FILE
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import redis

ALPHABET = np.frombuffer(b"123456789ABCDEFGHJKMNPQRSTUVWXYZ", dtype=np.uint8)
CHUNK = 5000


def main(port: int, count: int, file: str) -> None:
    indexes = np.random.default_rng().choice(32**5, size=count, replace=False)
    characters = np.tile(np.frombuffer(b"#8#C#8##", dtype=np.uint8), (count, 1))
    for place, position in enumerate([7, 6, 4, 2, 0]):
        characters[:, position] = ALPHABET[(indexes >> 5 * place) & 31]
    codes = characters.view("S8").ravel()
    pq.write_table(pa.table({"code": pa.array(codes).cast(pa.string())}), file)
    server = redis.Redis(host="127.0.0.1", port=port)
    for start in range(0, count, CHUNK):
        server.rpush("codes", *codes[start : start + CHUNK].tolist())


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
