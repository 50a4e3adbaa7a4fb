"""Finding and masking keys, passwords, card numbers and national ids."""

from store.secrets.masking import find_secrets, mask, mask_value, name_of, restore_masked, secrets_in
from store.secrets.spans import ERASED, MASK, Secret

__all__ = ["ERASED", "MASK", "Secret", "find_secrets", "mask", "mask_value", "name_of", "restore_masked", "secrets_in"]
