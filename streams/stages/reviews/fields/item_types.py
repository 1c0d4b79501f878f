"""The schema.org types for which Google shows review snippets."""

_SUBTYPES = {
    "Book": "Audiobook",
    "Course": "",
    "CreativeWorkSeason": "PodcastSeason RadioSeason TVSeason",
    "CreativeWorkSeries": "BookSeries MovieSeries Periodical PodcastSeries RadioSeries TVSeries VideoGameSeries",
    "Episode": "PodcastEpisode RadioEpisode TVEpisode",
    "Event": """BusinessEvent ChildrensEvent ComedyEvent DanceEvent EducationEvent ExhibitionEvent Festival FoodEvent
        LiteraryEvent MusicEvent ScreeningEvent SocialEvent SportsEvent TheaterEvent VisualArtsEvent""",
    "Game": "VideoGame",
    "HowTo": "",
    "LocalBusiness": """AccountingService AmusementPark AnimalShelter ArtGallery Attorney AutoDealer AutoRental
        AutoRepair AutomotiveBusiness Bakery BarOrPub BeautySalon BedAndBreakfast BikeStore BookStore Brewery
        CafeOrCoffeeShop Campground ChildCare ClothingStore DaySpa Dentist DryCleaningOrLaundry Electrician
        ElectronicsStore EmploymentAgency EntertainmentBusiness ExerciseGym FastFoodRestaurant FinancialService Florist
        FoodEstablishment FurnitureStore GardenStore GeneralContractor GolfCourse GroceryStore HVACBusiness HairSalon
        HardwareStore HealthAndBeautyBusiness HealthClub HomeAndConstructionBusiness Hostel Hotel HousePainter
        IceCreamShop InsuranceAgency JewelryStore LegalService Library Locksmith LodgingBusiness MedicalBusiness
        MedicalClinic Motel MovieTheater MovingCompany NailSalon NightClub Notary Optician PetStore Pharmacy Physician
        Plumber ProfessionalService RealEstateAgent Resort Restaurant RoofingContractor SelfStorage ShoeStore
        ShoppingCenter SkiResort SportsActivityLocation Store TattooParlor ToyStore
        TravelAgency VacationRental Winery""",
    "MediaObject": "AudioObject ImageObject MusicVideoObject VideoObject",
    "Movie": "",
    "MusicPlaylist": "MusicAlbum MusicRelease",
    "MusicRecording": "",
    "Organization": """Airline CollegeOrUniversity Corporation EducationalOrganization MedicalOrganization MusicGroup
        NGO NewsMediaOrganization OnlineBusiness OnlineStore School SportsOrganization""",
    "Product": "Car IndividualProduct Motorcycle ProductGroup ProductModel Vehicle",
    "Recipe": "",
    "SoftwareApplication": "MobileApplication WebApplication",
}
FAMILIES = tuple(_SUBTYPES)
_FAMILY_OF = {name: family for family, subtypes in _SUBTYPES.items() for name in (family, *subtypes.split())}


def is_reviewable(item_type: str | None) -> bool:
    return item_type in _FAMILY_OF


def is_business(item_type: str | None) -> bool:
    """Whether this is a business or organization, for whose reviews on its own site Google shows no stars."""
    return _FAMILY_OF.get(item_type or "") in ("LocalBusiness", "Organization")


def are_of_a_kind(one: str | None, other: str | None) -> bool:
    """Whether both types can describe one item, as Hotel and LocalBusiness can. An unknown type goes with any."""
    return (
        not (one and other)
        or _FAMILY_OF.get(one, one) == _FAMILY_OF.get(other, other)
        or (is_business(one) and is_business(other))
    )


def is_topic(item_type: str) -> bool:
    """Whether markup of this type describes the page's item, and not its publisher or a picture on it."""
    return _FAMILY_OF.get(item_type) not in (None, "Organization", "MediaObject")


def spelled(item_type: str) -> str:
    """The type as schema.org spells it: `hotel` and `https://schema.org/Hotel` give `Hotel`."""
    name = item_type.strip().rpartition("/")[2]
    return next((known for known in _FAMILY_OF if known.lower() == name.lower().replace(" ", "")), name)
