from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.cache import never_cache

import vetka
from shop.comments import comments
from shop.models import Product


def front_page(request: HttpRequest) -> HttpResponse:
    products = list(Product.objects.filter(on_sale=True))
    counts = comments().counts("product", [product.pk for product in products])
    rows = [(product, counts[product.pk]) for product in products]
    return render(request, "shop/front.html", {"rows": rows, "user": request.user})


def product_page(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "shop/product.html", {"product": get_object_or_404(Product, pk=pk, on_sale=True)})


@never_cache
def comments_token(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return HttpResponse(status=204)
    user = vetka.User(str(request.user.pk), request.user.get_username())
    return HttpResponse(comments().user_token(user), content_type="text/plain")


urlpatterns = [
    path("", front_page),
    path("sign-in", LoginView.as_view(template_name="shop/sign_in.html"), name="sign-in"),
    path("products/<int:pk>", product_page, name="product"),
    path("comments-token", comments_token, name="comments-token"),
]
