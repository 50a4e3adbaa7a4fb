"""Finding and masking keys, passwords, card numbers and national ids."""

from store.secrets.base import ERASED, MASK, Secret
from store.secrets.masking import find_secrets, mask, mask_value, name_of, restore_masked, secrets_in

__all__ = ["ERASED", "MASK", "Secret", "find_secrets", "mask", "mask_value", "name_of", "restore_masked", "secrets_in"]
