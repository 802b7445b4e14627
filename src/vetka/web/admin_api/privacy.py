"""A person's data."""

from fastapi import APIRouter

router = APIRouter()
