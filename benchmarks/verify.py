"""The speed and the memory of verify."""

from rows import rows_against_release

if __name__ == "__main__":
    rows_against_release(["verify", "aes", "--random"], at_least=35)
